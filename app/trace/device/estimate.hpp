#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

// What the model of time says about one launch. Recordings store the enumerations' numbers.
namespace warpwalk {

/// Something that a launch cannot be faster than.
enum class Bound : uint8_t {
  Memory,            ///< The bytes that move between the card's memory and its L2 cache.
  L2,                ///< The sectors that move between the L2 cache and the multiprocessors.
  L1,                ///< The wavefronts of the L1 cache and of shared memory, which are one unit.
  Instructions,      ///< Issuing every instruction, and doing the integer ones.
  DoublePrecision,   ///< The arithmetic on doubles.
  SpecialFunctions,  ///< Reciprocals, roots, sines, exponentials and conversions.
  TensorCores,
  Atomics,         ///< Atomic operations that must take turns.
  StartingBlocks,  ///< The card starts only so many blocks a second.
  Waiting,         ///< Each warp's chain of waits, which only other warps can hide.
  LastWave,        ///< Multiprocessors that stand idle while others finish.
  Launch,          ///< The fixed cost of any launch.
};
inline constexpr size_t kBoundCount = static_cast<size_t>(Bound::Launch) + 1;

/// How a Bound is put to users.
struct BoundWords {
  std::string_view key;     ///< Its name in JSON.
  std::string_view label;   ///< The name of its bar.
  std::string_view cause;   ///< Worded to follow "limited by".
  std::string_view remedy;  ///< A sentence on what to work on.
};

const BoundWords& wordsFor(Bound bound);

/// A stretch of a warp's life: it issues instructions, and then waits.
struct WarpStretch {
  enum class Wait : uint8_t {
    Result,  ///< For its own arithmetic, or for shared memory.
    Memory,
    Barrier,
  };

  float issueNs = 0;  ///< How long it keeps its scheduler, or its scheduler's share of the L1 cache, busy.
  Wait wait = Wait::Result;
  float waitNs = 0;  ///< At a barrier, this is besides the time for the other warps to come.
};

/// How one warp spends its life, which is enough to play what happens inside a multiprocessor.
struct TypicalWarp {
  std::vector<WarpStretch> stretches;
  bool isWhole = false;   ///< The warp ends with the last stretch. Otherwise it goes on in the same way.
  double memoryNs = 0;    ///< How long the stretches keep one multiprocessor's share of memory busy.
  double turnoverNs = 0;  ///< From the end of a block until another runs in its place.
  double startNs = 0;     ///< The least time between the arrivals of two blocks at one multiprocessor.
};

/// How long the optimised kernel would take on a card, if it were launched again and again.
struct Estimate {
  std::string card;
  bool cardWasMeasured = false;  ///< If not, the constants come from published figures, and are unchecked.
  double milliseconds = 0;
  Bound bound = Bound::Launch;                          ///< The one that decides the time.
  std::array<double, kBoundCount> boundMilliseconds{};  ///< The time that each Bound alone would take.

  double flops = 0;        ///< Floating-point operations. A fused multiplication and addition counts as two.
  double memoryBytes = 0;  ///< What moves to and from the card's memory, if the L2 cache starts empty.
  bool staysInL2 = false;  ///< Its data fit into the L2 cache, so that only the first launch moves those bytes.
  double peakGflops = 0;   ///< The card's limit for the kind of arithmetic that the kernel mostly does.
  double peakGBs = 0;      ///< The limit of the card's memory.

  TypicalWarp warp;

  [[nodiscard]] double millisecondsOf(Bound which) const { return boundMilliseconds[static_cast<size_t>(which)]; }
  [[nodiscard]] Bound largestBound() const;
  /// Whether the model could have given it. One from a damaged file may not be.
  [[nodiscard]] bool isPossible() const;
  /// Returns the bounds that are worth a bar, the largest first.
  [[nodiscard]] std::vector<Bound> notableBounds() const;
  /// Makes this the estimate for its launch and another one after it. The typical warp stays that of the first.
  void add(const Estimate& next);
  /// Says where it comes from, as in "estimated for the H100".
  [[nodiscard]] std::string label() const;
};

/// Formats an estimated time with the two digits that it deserves, as in "75 µs".
std::string roughDurationText(double milliseconds);

}  // namespace warpwalk
