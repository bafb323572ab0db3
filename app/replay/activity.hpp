#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// What a thread does in a step. The order is from the least to the most worth seeing.
enum class Activity : uint8_t {
  Finished,
  Waiting,      ///< It has no part in this step, and is not known to have finished.
  FailingTest,  ///< It tests a condition, which is false.
  Acting,
  Faulting,  ///< It makes a bad access, or is stopped.
};

/// Whether a branch's condition, as the source has it, is true for a lane.
bool conditionHolds(const Replay& replay, const Event& event, uint32_t lane);

Activity activityOf(const Replay& replay, ThreadId thread, uint32_t step);

/// The activities of all kept threads in one step. This is faster than calling activityOf for each.
class Activities {
 public:
  Activities(const Replay& replay, uint32_t step);

  /// Returns the activity of each thread of a block, or an empty span if the block was not kept.
  [[nodiscard]] std::span<const Activity> ofBlock(uint32_t block) const;
  /// Returns the activity in a kept block that is most worth seeing.
  [[nodiscard]] Activity busiestOf(uint32_t block) const { return std::ranges::max(ofBlock(block)); }

 private:
  const Replay& replay_;
  std::vector<Activity> all_;  ///< The threads of the kept blocks, block after block.
};

}  // namespace warpwalk::replay
