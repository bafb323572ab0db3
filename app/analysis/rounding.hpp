#pragma once

#include <functional>
#include <map>
#include <optional>

#include "trace/program.hpp"

namespace warpwalk::analysis {

/// Which way a rerun rounds each floating-point instruction.
struct RoundingPattern {
  bool upward = false;
  /// The instructions with this bit in their running number round the other way. If both terms of a difference rounded
  /// alike, their errors could cancel and stay unseen.
  std::optional<uint32_t> opposedBit;
};

Program roundedAs(Program program, RoundingPattern pattern);

/// The kernels or the serial version, as something that can be run again.
struct Computation {
  std::vector<const Program*> programs;
  /// The compared values, buffer by buffer, from a run on the interpreter. With no pattern it rounds as usual. Nothing
  /// if it does not come to its end.
  std::function<std::optional<MemoryImage>(std::optional<RoundingPattern>)> rerun;
};

/// Tells whether rounding explains a difference between two computations, by measuring how far each result moves when
/// its instructions round down and up. Where every operation was exact, nothing moves, and nothing is excused.
///
/// It runs only as much as a question needs.
class RoundingJudge {
 public:
  /// `buffers` describe what the reruns return.
  RoundingJudge(std::vector<Array> buffers, std::vector<Computation> computations);

  /// `scale` is the typical size of the buffer's values.
  bool explains(uint32_t buffer, uint64_t cell, Value actual, Value expected, double scale);

 private:
  struct Movements {
    std::vector<double> cells;
    double largest = 0;
  };
  struct Side {
    Computation computation;
    std::optional<MemoryImage> usual;
    std::map<uint32_t, Movements> buffers;
  };
  struct Rerun {
    size_t side;
    RoundingPattern pattern;
  };

  void measure(const Rerun& rerun);

  std::vector<Array> buffers_;
  std::vector<Side> sides_;
  std::vector<Rerun> reruns_;  ///< Those that round one way come first.
  size_t done_ = 0;
  double unmeasured_ = 0;  ///< The relative error of the instructions that cannot be told how to round.
};

}  // namespace warpwalk::analysis
