#pragma once

#include <functional>
#include <map>
#include <optional>

#include "trace/program.hpp"

namespace warpwalk::analysis {

/// Which way a rerun rounds each floating-point instruction.
struct RoundingPattern {
  bool upward = false;
  /// If set, the instructions whose running number has this bit round the other way. If both terms of a difference
  /// rounded alike, their errors could cancel and stay unseen.
  std::optional<uint32_t> opposedBit;
};

/// Returns the program with directed rounding in every instruction that allows it.
Program roundedAs(Program program, RoundingPattern pattern);

/// The kernels or the serial version, as something that can be run again.
struct Computation {
  std::vector<const Program*> programs;
  /// Runs it on the interpreter, and returns the values to compare, buffer by buffer. With no pattern it rounds to the
  /// nearest, as usual. Returns nothing if the run does not come to its end.
  std::function<std::optional<MemoryImage>(std::optional<RoundingPattern>)> rerun;
};

/// Tells whether rounding explains a difference between two computations, by measuring how far each result moves when
/// its instructions round down and up. Where every operation was exact, nothing moves, and nothing is excused.
///
/// It reruns lazily: only as often as it takes to answer the questions so far.
class RoundingJudge {
 public:
  /// `buffers` describe what the reruns return.
  RoundingJudge(std::vector<Array> buffers, std::vector<Computation> computations);

  /// Whose deviation may excuse a cell's difference.
  enum class Excuse : uint8_t { AnyCell, OwnCell };

  /// Whether rounding explains the difference in one cell. `scale` is the typical size of the buffer's values.
  bool explains(uint32_t buffer, uint64_t cell, Value actual, Value expected, double scale,
                Excuse excuse = Excuse::AnyCell);

 private:
  /// How far directed rounding has moved the values of one buffer.
  struct Deviations {
    std::vector<double> cells;  ///< The largest distance so far for each cell.
    double largest = 0;
  };

  /// One of the computations that are compared, and what has been measured of it.
  struct Side {
    Computation computation;
    std::optional<MemoryImage> usual;        ///< Its results when it rounds to the nearest.
    std::map<uint32_t, Deviations> buffers;  ///< Only those in which something moved.
  };

  struct Rerun {
    size_t side;  ///< An index into `sides_`.
    RoundingPattern pattern;
  };

  void measure(const Rerun& rerun);

  std::vector<Array> buffers_;
  std::vector<Side> sides_;
  std::vector<Rerun> reruns_;  ///< Those in which every instruction rounds the same way come first.
  size_t rerunsDone_ = 0;
  double unmeasuredError_ = 0;  ///< The relative error of the instructions that cannot be told how to round.
};

}  // namespace warpwalk::analysis
