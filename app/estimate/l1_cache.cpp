#include "estimate/l1_cache.hpp"
#include <utility>

namespace warpwalk::estimate {

void L1Cache::beginBlock(bool followsOthers) {
  ++block_;
  if (!followsOthers) lines_.clear();
}

L1Cache::Line& L1Cache::use(uint64_t line, Moment now) {
  // Dropped lines are forgotten now and then, which keeps the table small.
  if (lines_.size() > 4 * capacity_) {
    std::erase_if(lines_, [this](const auto& entry) { return recency_.ageOf(entry.second.stamp) >= capacity_; });
  }

  Line& entry = lines_[line];
  if (const uint32_t user = std::exchange(entry.block, block_); user != block_) {
    entry.isShared = user != 0;
    entry.arrival = {};
  }

  // While a block uses one line of its own, so does each of the others beside it. A line that is on its way stays.
  const bool isOld = recency_.use(entry.stamp) >= (entry.isShared ? capacity_ : shareOfBlock_);
  if (isOld && entry.arrival.uncached <= now.uncached) entry.sectors = 0;
  return entry;
}

}  // namespace warpwalk::estimate
