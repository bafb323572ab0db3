#pragma once

#include <map>

#include "trace/events.hpp"
#include "trace/launch.hpp"

namespace warpwalk::analysis {

/// Holds an observer's state for each block that has begun and has not yet ended.
template <class State>
class RunningBlocks {
 public:
  explicit RunningBlocks(const Launch& launch) : threadsPerBlock_(launch.threadsPerBlock()) {}

  /// Returns a block's state. The first call for a block constructs it from `arguments`.
  template <class... Arguments>
  State& of(uint32_t block, const Arguments&... arguments) {
    if (block != latestBlock_) latest_ = &states_.try_emplace(block, arguments...).first->second;
    latestBlock_ = block;
    return *latest_;
  }

  /// Call for each event that ends threads. If they were the block's last, calls `onBlockEnd(state)` and forgets the
  /// block.
  template <class OnBlockEnd>
  void endThreads(const Event& event, OnBlockEnd onBlockEnd) {
    uint32_t& ended = endedThreads_[event.block];
    ended += laneCount(event.lanes);
    if (ended < threadsPerBlock_) return;

    endedThreads_.erase(event.block);
    latestBlock_ = kNone;
    if (const auto state = states_.extract(event.block)) onBlockEnd(state.mapped());
  }

  /// The states of the running blocks, by their index.
  std::map<uint32_t, State>& all() { return states_; }
  [[nodiscard]] const std::map<uint32_t, State>& all() const { return states_; }

 private:
  uint32_t threadsPerBlock_;
  std::map<uint32_t, State> states_;
  std::map<uint32_t, uint32_t> endedThreads_;  ///< For each running block, how many threads have ended.

  // Most events are of the same block as the one before, so the latest lookup is cached.
  uint32_t latestBlock_ = kNone;
  State* latest_ = nullptr;
};

}  // namespace warpwalk::analysis
