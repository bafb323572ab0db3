#include "estimate/l1_cache.hpp"

namespace warpwalk::estimate {

void L1Cache::beginBlock(bool followsOthers) {
  ++block_;
  if (!followsOthers) lines_.clear();
}

L1Cache::Line& L1Cache::use(uint64_t line) {
  // Dropped lines are forgotten now and then, which keeps the table small.
  if (lines_.size() > 4 * capacity_) {
    std::erase_if(lines_, [this](const auto& entry) { return broughtIn_ - entry.second.lastUsed >= capacity_; });
  }

  // While a block brings in one line, so does each of the others beside it.
  Line& entry = lines_[line];
  const bool isOwn = entry.block == block_;
  if (entry.block == 0 || (broughtIn_ - entry.lastUsed) * (isOwn ? residentBlocks_ : 1) >= capacity_) {
    entry.sectors = 0;
    ++broughtIn_;
  }
  if (!isOwn) entry.arrival = {};
  entry.block = block_;
  entry.lastUsed = broughtIn_;
  return entry;
}

}  // namespace warpwalk::estimate
