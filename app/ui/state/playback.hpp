#pragma once

#include <vector>

#include "base/basics.hpp"

namespace warpwalk::ui {

/// Which step is shown, and how it moves on.
class Playback {
 public:
  /// For a new recording. Stays at the end if it was there, and otherwise as near to its step as it can.
  void setTimeline(uint32_t lastStep, std::vector<uint32_t> barrierSteps);

  /// The steps that `forward` and `back` go to, besides the first and the last; ascending.
  void setStops(std::vector<uint32_t> stops) { stops_ = std::move(stops); }

  [[nodiscard]] uint32_t step() const { return step_; }
  [[nodiscard]] uint32_t lastStep() const { return lastStep_; }
  [[nodiscard]] const std::vector<uint32_t>& barrierSteps() const { return barrierSteps_; }
  /// How far the step's animation has come, from 0 to 1.
  [[nodiscard]] float progress() const;
  [[nodiscard]] bool playing() const { return playing_; }
  [[nodiscard]] bool moving() const { return playing_ || progress() < 1; }
  [[nodiscard]] float speed() const;

  /// Shows the step at rest.
  void seek(uint32_t step);
  /// Shows the step with its animation.
  void playTo(uint32_t step);
  /// Shows the same step as another, as far as it has that many, and at the same moment of its animation.
  void mirror(const Playback& leader);
  void forward();
  void back();
  /// To the end, or the start, when there is no further barrier.
  void nextBarrier();
  void previousBarrier();
  void togglePlaying();
  void changeSpeed(int notches);
  /// One notch faster, and from the fastest to the slowest.
  void cycleSpeed();
  void advance(float seconds);

  bool animates = true;

 private:
  uint32_t step_ = 0;
  uint32_t lastStep_ = 0;
  std::vector<uint32_t> barrierSteps_;
  std::vector<uint32_t> stops_;
  float age_ = 1;  ///< The part of the step's time that has passed.
  bool playing_ = false;
  int speedNotch_ = 0;
};

}  // namespace warpwalk::ui
