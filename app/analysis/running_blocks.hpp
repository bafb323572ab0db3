#pragma once

#include <map>

#include "trace/events.hpp"
#include "trace/launch.hpp"

namespace warpwalk::analysis {

/// What an observer remembers about each block that has begun and not ended.
template <class State>
class RunningBlocks {
 public:
  explicit RunningBlocks(const Launch& launch) : threads_(launch.threadsPerBlock()) {}

  /// A block's first event makes its state from the arguments.
  template <class... Arguments>
  State& of(uint32_t block, const Arguments&... arguments) {
    if (block != latestBlock_) latest_ = &states_.try_emplace(block, arguments...).first->second;
    latestBlock_ = block;
    return *latest_;
  }

  /// Call for an event that ends threads. If they were the block's last, calls `last(state)` and forgets the block.
  template <class Last>
  void endThreads(const Event& event, Last last) {
    const auto ended = ended_[event.block] += laneCount(event.lanes);
    if (ended < threads_) return;
    ended_.erase(event.block);
    latestBlock_ = kNone;
    if (const auto state = states_.extract(event.block)) last(state.mapped());
  }

  std::map<uint32_t, State>& all() { return states_; }
  [[nodiscard]] const std::map<uint32_t, State>& all() const { return states_; }

 private:
  uint32_t threads_;
  std::map<uint32_t, State> states_;
  std::map<uint32_t, uint32_t> ended_;
  uint32_t latestBlock_ = kNone;
  State* latest_ = nullptr;
};

}  // namespace warpwalk::analysis
