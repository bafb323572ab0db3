#include "ui/state/playback.hpp"

#include <algorithm>
#include <cmath>

namespace warpwalk::ui {
namespace {

constexpr float kSecondsPerStep = 1.5F;
/// The animation takes this fraction of a step's time. The rest is for reading the step's sentence.
constexpr float kAnimatedPart = 0.5F;
constexpr int kSlowestNotch = -2;
constexpr int kFastestNotch = 4;

/// Returns the first of the sorted `steps` that is after `step`, or else `otherwise`.
uint32_t firstAfter(const std::vector<uint32_t>& steps, uint32_t step, uint32_t otherwise) {
  const auto next = std::ranges::upper_bound(steps, step);
  return next == steps.end() ? otherwise : *next;
}

/// Returns the last of the sorted `steps` that is before `step`, or else 0.
uint32_t lastBefore(const std::vector<uint32_t>& steps, uint32_t step) {
  const auto next = std::ranges::lower_bound(steps, step);
  return next == steps.begin() ? 0 : *std::prev(next);
}

}  // namespace

void Playback::setTimeline(uint32_t lastStep, std::vector<uint32_t> barrierSteps) {
  const bool atEnd = step_ > 0 && step_ == lastStep_;
  lastStep_ = lastStep;
  barrierSteps_ = std::move(barrierSteps);
  seek(atEnd ? lastStep : step_);
}

float Playback::progress() const { return animates ? std::min(age_ / kAnimatedPart, 1.0F) : 1; }
float Playback::speed() const { return std::ldexp(1.0F, speedNotch_); }

void Playback::seek(uint32_t step) {
  step_ = std::min(step, lastStep_);
  age_ = 1;
  playing_ = false;
  skippedFrom_.reset();
}

void Playback::playTo(uint32_t step) {
  const bool moves = step != step_;
  seek(step);
  if (moves) age_ = 0;
}

void Playback::skipTo(uint32_t step) {
  const uint32_t from = step_;
  seek(step);
  if (step_ > from) age_ = 0;
  if (step_ != from) skippedFrom_ = from;
}

void Playback::mirror(const Playback& leader) {
  seek(leader.step_);
  if (step_ == leader.step_) age_ = leader.age_;
}

void Playback::forward() {
  const uint32_t next = firstAfter(stops_, step_, lastStep_);
  return stopsSkip_ ? skipTo(next) : playTo(next);
}

void Playback::back() {
  const uint32_t previous = lastBefore(stops_, step_);
  return stopsSkip_ ? skipTo(previous) : seek(previous);
}

void Playback::nextBarrier() { seek(firstAfter(barrierSteps_, step_, lastStep_)); }
void Playback::previousBarrier() { seek(lastBefore(barrierSteps_, step_)); }

void Playback::togglePlaying() {
  if (!playing_ && step_ == lastStep_) seek(0);
  playing_ = !playing_;
}

void Playback::changeSpeed(int notches) {
  speedNotch_ = std::clamp(speedNotch_ + notches, kSlowestNotch, kFastestNotch);
}
void Playback::cycleSpeed() { speedNotch_ = speedNotch_ == kFastestNotch ? kSlowestNotch : speedNotch_ + 1; }

void Playback::advance(float seconds) {
  age_ = std::min(age_ + seconds * speed() / kSecondsPerStep, 1.0F);
  if (!playing_ || age_ < 1) return;
  forward();
  playing_ = step_ < lastStep_;
}

}  // namespace warpwalk::ui
