#pragma once

#include <optional>
#include <stop_token>

#include "protocol/request.hpp"
#include "trace/recording.hpp"

namespace warpwalk::protocol {

using Sizes = std::map<std::string, std::string>;

/// The optimised kernel's time on a GPU, in milliseconds.
struct Timing {
  double median = 0;
  double low = 0;  ///< The quartiles.
  double high = 0;
  uint32_t runs = 0;
  double bytes = 0;  ///< That it reads, and that it writes, each counted once.
  Dim3 grid;

  [[nodiscard]] double gigabytesPerSecond() const { return bytes / median / 1e6; }
};

/// One launch of a sweep.
struct SweepPoint {
  enum class Verdict : uint8_t { Pending, Right, NoMistake, Mistaken, CouldNotRun };

  std::string blockText;  ///< As --block takes it. Empty leaves the request's own,
  std::string gridText;   ///< and likewise.
  std::string variant;    ///< For the rung of a ladder, whose counts and time are those of all its launches.
  std::string title;      ///< Of that rung.

  Verdict verdict = Verdict::Pending;
  bool warned = false;
  std::string problemKind;
  std::string problem;
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  bool ran = false;  ///< To its end, so that the counts below are whole.
  uint64_t idleThreads = 0;
  Cost cost;
  std::optional<KernelOnCard> onCard;
  std::vector<Traffic> traffic;
  std::optional<Timing> timing;
  std::string whyUntimed;

  /// Takes the verdict and the counts from a run.
  void describe(const Recording& recording, uint32_t launch);
  /// "right", "no mistake", or the kind of its first one.
  [[nodiscard]] std::string verdictText() const;
  /// "blocks of 16 x 16, a grid of 4": what the sweep changes.
  [[nodiscard]] std::string label() const;
  /// "16x16": one of its extents, or until it has been launched, what was asked for.
  [[nodiscard]] std::string shapeText(Dim3 extent, const std::string& asked) const;
  [[nodiscard]] bool wasLaunched() const { return verdict != Verdict::Pending && verdict != Verdict::CouldNotRun; }
  [[nodiscard]] bool isCorrect() const { return verdict == Verdict::Right || verdict == Verdict::NoMistake; }
  [[nodiscard]] bool awaitsTime() const { return isCorrect() && !timing && whyUntimed.empty(); }
  [[nodiscard]] uint64_t threads() const { return grid.volume() * block.volume(); }
};

/// The same kernel with several launches. The worker does one piece of it at a time, so that a launch that hangs the
/// GPU costs only its own point.
struct Sweep {
  enum class Stage : uint8_t { Planning, Checking, Growing, Timing, Done };

  Request request;
  uint32_t launch = 0;
  bool growsGivenSizes = false;  ///< Whether sizes that the request sets may be raised for timing.
  Sizes timedSizes;              ///< Where they differ from those that are checked.
  std::vector<SweepPoint> points;

  Stage stage = Stage::Planning;
  std::string kernel;
  std::string gpu;  ///< Its name; empty on the CPU.
  Sizes checkedSizes;
  std::vector<std::string> growable;

  /// Whether all points are checked, and the work that is left needs a GPU.
  [[nodiscard]] bool isTiming() const { return stage == Stage::Growing || stage == Stage::Timing; }
  /// Those that are raised for timing, and the rest.
  [[nodiscard]] Sizes allTimedSizes() const;
  /// What runs that point as it was checked.
  [[nodiscard]] Request requestFor(const SweepPoint& point) const;
  /// The point that the next piece of work is about; null if it is about none.
  SweepPoint* nextPoint();
  /// Notes that the next piece of work could not be done, and goes on.
  void skip(const std::string& why);
  /// Moves on to the next stage that has work left.
  void settle();
};

/// "n = 4,096 and m = 8"
std::string sizesText(const Sizes& sizes);
/// " with n = 4,096", or nothing.
inline std::string withSizesText(const Sizes& sizes) { return sizes.empty() ? "" : " with " + sizesText(sizes); }

/// A point for each block with each grid. Both are lists such as "32,64" or "16x16,32x8", and one may be empty.
std::vector<SweepPoint> pointsOf(const std::string& blocks, const std::string& grids);

/// A point for each rung. Of the request, only an edit to one rung's source counts.
Sweep sweepOf(const lesson::Ladder& ladder, const Request& request);

void store(Sweep sweep, Recording& recording);
/// The one that was stored with it for that launch, or else one of that launch alone. Throws an Error if it is damaged.
Sweep sweepIn(const Recording& recording, uint32_t launch);

}  // namespace warpwalk::protocol
