#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// From the least to the most worth seeing.
enum class Activity : uint8_t { Finished, Waiting, FailingTest, Acting, Faulting };

/// Whether a branch's condition, as the source has it, is true for a lane.
bool conditionHolds(const Replay& replay, const Event& event, uint32_t lane);

Activity activityOf(const Replay& replay, ThreadId thread, uint32_t step);

/// The same for every kept thread at once.
class Activities {
 public:
  Activities(const Replay& replay, uint32_t step);

  /// By thread; empty for a block that was not kept.
  [[nodiscard]] std::span<const Activity> ofBlock(uint32_t block) const;
  [[nodiscard]] Activity busiestOf(uint32_t block) const { return std::ranges::max(ofBlock(block)); }

 private:
  const Replay& replay_;
  std::vector<Activity> all_;
};

}  // namespace warpwalk::replay
