#pragma once

#include <optional>
#include <stop_token>

#include "protocol/request.hpp"
#include "trace/recording.hpp"

// Recordings store sweeps. The members of Timing, SweepPoint and Sweep are keys in those files, and the numbers of
// their enums are values there, so neither may change.

namespace warpwalk::protocol {

/// The values of size parameters, by name, as --set takes them.
using Sizes = std::map<std::string, std::string>;

/// The optimised kernel's time on a GPU, in milliseconds.
struct Timing {
  double median = 0;
  double low = 0;   ///< The lower quartile.
  double high = 0;  ///< The upper quartile.
  uint32_t runs = 0;
  double bytes = 0;  ///< The bytes that the kernel reads plus those that it writes. Repeated accesses count once.
  Dim3 grid;         ///< The grid that was timed, which follows the timed sizes.

  [[nodiscard]] double gigabytesPerSecond() const { return bytes / median / 1e6; }
};

/// One launch configuration of a sweep, and what came of it.
struct SweepPoint {
  enum class Verdict : uint8_t {
    Pending,
    Right,      ///< The checks found no error, and the result agrees with the serial version.
    NoMistake,  ///< The checks found no error, but there is no serial version to compare with.
    Mistaken,
    CouldNotRun,
  };

  // What to run.
  std::string blockText;  ///< The block, as --block takes it. If empty, the request's own block stays.
  std::string gridText;   ///< The grid, as --grid takes it. If empty, the request's own grid stays.
  std::string variant;    ///< Set for a ladder's rung, whose counts and time are the sums over all its launches.
  std::string title;      ///< The rung's title.
  std::string value;      ///< The value of Sweep::varied, as --set takes it, if the sweep varies something.

  // What the checked run gave.
  Verdict verdict = Verdict::Pending;
  bool warned = false;      ///< The run has warnings.
  std::string problemKind;  ///< The name of the first error's FindingKind.
  std::string problem;      ///< The first error's message, or why the point could not run.
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  bool ran = false;  ///< The launch ran to its end, so the counts below are complete.
  uint64_t idleThreads = 0;
  Cost cost;
  std::optional<KernelOnCard> onCard;
  std::vector<Traffic> traffic;  ///< One for each buffer.

  // What the model of time gave, at the sizes for timing.
  std::optional<Estimate> estimate;
  std::string whyUnestimated;
  std::optional<Dim3> estimatedGrid;  ///< It follows those sizes. If it is absent, it is `grid`.
  double coveredBytes = 0;  ///< How much of its largest buffer it touches. A launch that does less only looks fast.

  // What timing on a GPU gave.
  std::optional<Timing> timing;
  std::string whyUntimed;  ///< Set if the point is correct, but fails at a larger size, or timing it failed.

  /// Takes the verdict and the counts from a run.
  void describe(const Recording& recording, uint32_t launch);
  /// The verdict for a table: "right", "no mistake", "has warnings", "could not run", or the first error's kind.
  [[nodiscard]] std::string verdictText() const;
  /// The point's block or grid for a table, such as "16x16". That is `extent` once it was launched, and `asked` before.
  [[nodiscard]] std::string shapeText(Dim3 extent, const std::string& asked) const;

  [[nodiscard]] bool wasLaunched() const { return verdict != Verdict::Pending && verdict != Verdict::CouldNotRun; }
  [[nodiscard]] bool isCorrect() const { return verdict == Verdict::Right || verdict == Verdict::NoMistake; }
  /// Whether it is correct, and has not gone wrong at a larger size either.
  [[nodiscard]] bool isSound() const { return isCorrect() && whyUntimed.empty(); }
  [[nodiscard]] bool awaitsEstimate() const { return ran && !estimate && whyUnestimated.empty(); }
  [[nodiscard]] bool awaitsTime() const { return isSound() && !timing; }
  [[nodiscard]] uint64_t threads() const { return grid.volume() * block.volume(); }
  [[nodiscard]] uint64_t timedThreads() const { return estimatedGrid.value_or(grid).volume() * block.volume(); }
};

/// One kernel, tried with several launch configurations. A backend does one piece of the work at a time, so that a
/// launch that hangs the GPU costs only its own point.
struct Sweep {
  enum class Stage : uint8_t {
    Planning,  ///< Settles the sizes that all points are checked with.
    Checking,  ///< Runs each point with all the checks.
    Growing,   ///< Finds sizes that are large enough to time.
    Timing,    ///< Times each correct point. Only a GPU has this stage.
    Done,
    Estimating,  ///< Estimates each point's time. It comes between Growing and Timing.
  };

  // What the user asked for.
  Request request;
  uint32_t launch = 0;           ///< The index of the launch whose configuration varies.
  bool growsGivenSizes = false;  ///< Whether sizes that the request sets may be raised for timing.
  Sizes timedSizes;              ///< The sizes for timing, where they differ from `checkedSizes`.
  std::vector<SweepPoint> points;
  std::string varied;  ///< The parameter, macro or constant that the points give their values to, if any.

  // How far the work has come, and what planning found.
  Stage stage = Stage::Planning;
  std::string kernel;
  std::string gpu;  ///< The GPU's name. It is empty for a sweep on the CPU.
  Sizes checkedSizes;
  std::vector<std::string> growable;  ///< The parameters that may be raised for timing.
  /// The parts of the launch that were written for one value of `varied`, with its name in place of that value. The
  /// kernel is among them only if it is a template's argument.
  LaunchChoice following;

  /// Whether the sizes for timing are settled.
  [[nodiscard]] bool hasTimedSizes() const { return stage >= Stage::Timing; }
  /// What the sweep changes at a point, such as "blocks of 16 x 16 and a grid of 4", or the rung's title.
  [[nodiscard]] std::string labelOf(const SweepPoint& point) const;
  /// Every size as it is for timing: `timedSizes`, and `checkedSizes` for the rest.
  [[nodiscard]] Sizes allTimedSizes() const;
  /// The request that runs a point as it was checked.
  [[nodiscard]] Request requestFor(const SweepPoint& point) const;
  /// The point that the next piece of work is about, or null if there is no such point.
  SweepPoint* nextPoint();
  /// Notes at the next point why its work could not be done, and goes on.
  void skip(const std::string& why);
  /// Moves on to the next stage that has work left.
  void settle();
};

/// Words sizes for the user, as in "m = 8 and n = 4,096".
std::string sizesText(const Sizes& sizes);
/// Words sizes for the end of a sentence, as in " with n = 4,096". The text is empty if there are none.
inline std::string withSizesText(const Sizes& sizes) { return sizes.empty() ? "" : " with " + sizesText(sizes); }

/// What the user lists to be tried. Each may be empty.
struct SweepLists {
  std::string blocks;  ///< Such as "32,64" or "16x16,32x8".
  std::string grids;
  std::string varied;  ///< Such as "TILE=8,16,32".

  [[nodiscard]] bool isEmpty() const;
  bool operator==(const SweepLists&) const = default;
};

/// Makes a sweep with a point for each combination of the lists' items. Throws an Error for a list that is malformed or
/// too long.
Sweep sweepOf(const SweepLists& lists, const Request& request = {}, uint32_t launch = 0);

/// Makes a sweep with a point for each rung. It drops the request's launch and values, but keeps an edit to one rung's
/// source.
Sweep sweepOf(const lesson::Ladder& ladder, const Request& request);

/// Puts a sweep into a recording, to be saved with it.
void store(Sweep sweep, Recording& recording);
/// The sweep that the recording stores for this launch. If it stores none, the result has the launch itself as its
/// only point. Throws an Error if the stored sweep is damaged.
Sweep sweepIn(const Recording& recording, uint32_t launch);
/// A finished sweep whose only point is that launch, with what the recording has of it.
Sweep sweepOfLaunch(const Recording& recording, uint32_t launch);

}  // namespace warpwalk::protocol
