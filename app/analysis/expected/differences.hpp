#pragma once

#include <functional>

#include "trace/program.hpp"

// Compares a buffer with the values that it should have.
namespace warpwalk::analysis {

/// The cells of one buffer that differ from what was expected.
struct Differences {
  std::vector<uint64_t> wrong;  ///< Ascending.
  uint64_t rounded = 0;         ///< How many others differ by no more than rounding explains.
  uint64_t firstRounded = 0;

  [[nodiscard]] bool onlyRounded() const { return wrong.empty(); }
  /// The number of cells that a finding is about, and the first of them.
  [[nodiscard]] uint64_t reportedCount() const { return onlyRounded() ? rounded : wrong.size(); }
  [[nodiscard]] uint64_t firstReported() const { return onlyRounded() ? firstRounded : wrong[0]; }
};

/// Whether rounding explains a cell's difference. `scale` is the typical size of the buffer's values.
using IsRounding = std::function<bool(uint64_t cell, Value actual, Value expected, double scale)>;

/// Compares the cells that both sides have written.
Differences compareContents(const Array& buffer, const Contents& actual, const Contents& expected,
                            const IsRounding& isRounding);

/// The least precise arithmetic that went into a result. The values are ordered.
enum class Precision : uint8_t { Exact, Full, Half };

Precision precisionOf(const Program& program);

/// Which cells may show that rounding has made larger differences than usual.
enum class Evidence : uint8_t {
  AnyCells,   ///< Those that nearly agree, however few. The program's own check has the last word.
  MostCells,  ///< The same, but only if they are the most. Otherwise a mistake in every cell would excuse itself.
  None,
};

/// As in NumPy's isclose, a value may be off by `absolute` plus `relative` times the expected one.
struct Closeness {
  double relative = 0;
  double absolute = 0;
};

/// What is known of the rounding in values whose computation cannot be run again, as a host's or a file's cannot.
struct Tolerance {
  Precision precision = Precision::Full;
  bool generous = false;  ///< Whether only gross differences count.
  double absolute = 0;    ///< A difference that is always allowed, such as that from printing few decimals.
  Evidence evidence = Evidence::AnyCells;
  std::optional<Closeness> chosen;  ///< What the user allows. It replaces all of the above.
};

/// The values that the user says a buffer should end with.
struct GivenValues {
  std::string file;  ///< The name of the file that they are from. Empty if they were typed.
  Contents contents;
  double printingError = 0;  ///< Half of the last decimal place that they were written with.
  std::optional<Closeness> closeness;

  [[nodiscard]] Tolerance toleranceFor(Precision precision, Evidence evidence) const {
    return {.precision = precision, .absolute = printingError, .evidence = evidence, .chosen = closeness};
  }
};

/// Takes the differences between the cells that nearly agree as the measure of rounding. A cell is wrong only if it
/// stands far out from those.
IsRounding roundingSeenIn(const Array& buffer, const Contents& actual, const Contents& expected, Tolerance tolerance);

}  // namespace warpwalk::analysis
