#pragma once

#include <optional>
#include <vector>

#include "base/basics.hpp"

namespace warpwalk::ui {

/// Keeps which step is shown, and moves it on by hand or with time. Step 0 is before the launch, and the last step is
/// after it.
class Playback {
 public:
  /// Takes the steps of a new replay. The playback stays at the end if it was there, and otherwise as near to its step
  /// as it can.
  void setTimeline(uint32_t lastStep, std::vector<uint32_t> barrierSteps);

  /// Sets the steps at which `forward` and `back` stop, in ascending order. They also stop at the first and the last
  /// step. With `skips`, going from one to the next counts as `skipTo`.
  void setStops(std::vector<uint32_t> stops, bool skips = false) {
    stops_ = std::move(stops);
    stopsSkip_ = skips;
  }

  [[nodiscard]] uint32_t step() const { return step_; }
  /// The step that was shown before, if `skipTo` led to this one.
  [[nodiscard]] std::optional<uint32_t> skippedFrom() const { return skippedFrom_; }
  [[nodiscard]] uint32_t lastStep() const { return lastStep_; }
  [[nodiscard]] const std::vector<uint32_t>& barrierSteps() const { return barrierSteps_; }
  /// How far the step's animation has come, from 0 to 1.
  [[nodiscard]] float progress() const;
  [[nodiscard]] bool playing() const { return playing_; }
  /// Whether the picture changes with time, so that more frames are needed.
  [[nodiscard]] bool moving() const { return playing_ || progress() < 1; }
  /// The factor by which playing is faster than normal, which is a power of two.
  [[nodiscard]] float speed() const;

  /// Pauses at a step, with its animation finished. A step past the end, such as kNone, stands for the last.
  void seek(uint32_t step);
  /// Pauses at a step, and plays its animation unless it was already shown.
  void playTo(uint32_t step);
  /// Goes to a step as `playTo` does, or back to one as `seek` does, and remembers where from.
  void skipTo(uint32_t step);
  /// Shows the leader's step at the same moment of its animation, or the last step if there are not that many.
  void mirror(const Playback& leader);
  /// Goes to the next stop, and plays its animation.
  void forward();
  /// Goes to the previous stop, with no animation.
  void back();
  /// Goes to the next barrier, or to the end if there is none.
  void nextBarrier();
  /// Goes to the previous barrier, or to the start if there is none.
  void previousBarrier();
  /// Plays or pauses. At the end, playing begins again from the start.
  void togglePlaying();
  /// Doubles the speed for each notch up, and halves it for each notch down, within limits.
  void changeSpeed(int notches);
  /// Goes one notch faster, and wraps around from the fastest speed to the slowest.
  void cycleSpeed();
  /// Lets time pass. Call once a frame.
  void advance(float seconds);

  bool animates = true;  ///< If false, every step is shown with its animation finished.

 private:
  uint32_t step_ = 0;
  uint32_t lastStep_ = 0;
  std::vector<uint32_t> barrierSteps_;
  std::vector<uint32_t> stops_;
  bool stopsSkip_ = false;
  std::optional<uint32_t> skippedFrom_;
  float age_ = 1;  ///< The fraction of the step's time that has passed.
  bool playing_ = false;
  int speedNotch_ = 0;  ///< The base-2 logarithm of the speed.
};

}  // namespace warpwalk::ui
