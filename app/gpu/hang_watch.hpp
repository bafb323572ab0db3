#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace warpwalk::gpu {

/// Tells a kernel that hangs from one that other programs keep off the GPU.
class HangWatch {
 public:
  using Duration = std::chrono::steady_clock::duration;
  enum class State : uint8_t { Alive, Hung, NeverBegan };

  /// A kernel that makes no progress for this long counts as hung.
  static constexpr std::chrono::seconds kLongestStall{5};
  static constexpr std::chrono::seconds kLongestWaitToBegin{60};

  /// Call after each poll, with the time since the one before. `progress` is 0 until the kernel has begun.
  State notePoll(Duration elapsed, uint64_t progress) {
    if (progress == 0) {
      waited_ += elapsed;
      return waited_ > kLongestWaitToBegin ? State::NeverBegan : State::Alive;
    }

    // A poll that took long had to wait for the GPU, and so did the kernel.
    constexpr Duration kLongestCountedPoll = std::chrono::milliseconds(100);
    stalled_ = progress == latestProgress_ ? stalled_ + std::min(elapsed, kLongestCountedPoll) : Duration();
    latestProgress_ = progress;
    return stalled_ > kLongestStall ? State::Hung : State::Alive;
  }

 private:
  Duration waited_{};
  Duration stalled_{};
  uint64_t latestProgress_ = 0;
};

}  // namespace warpwalk::gpu
