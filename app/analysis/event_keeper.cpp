#include "analysis/event_keeper.hpp"

#include <ranges>
#include <set>

namespace warpwalk::analysis {

void EventKeeper::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (truncated_ || (event.block < dropped_.size() && dropped_[event.block])) continue;
    kept_[event.block] += sizeof(Event) + event.wordCount() * sizeof(uint64_t);
    log_.addCopy(batch, event);
    if (log_.byteSize() > budget_) makeRoom();
  }
}

void EventKeeper::makeRoom() {
  // One block that outgrows the budget by itself is kept as far as it has come.
  const bool awaited = wanted_ != kNone && !kept_.contains(wanted_);
  truncated_ = kept_.size() == 1 && !awaited;
  if (truncated_) return;

  const uint32_t foremost = wanted_ != kNone ? wanted_ : kept_.begin()->first;
  std::set<uint32_t> staying{foremost};
  const auto keep = [&](auto&& blocks, uint64_t share) {
    for (const auto& [index, bytes] : blocks) {
      if (bytes > share) break;
      share -= bytes;
      staying.insert(index);
    }
  };
  keep(kept_, budget_ / 4);
  keep(kept_ | std::views::filter([this](const auto& entry) { return suspected_(entry.first); }), budget_ / 4);
  keep(kept_ | std::views::reverse, budget_ / 8);
  if (staying.size() == kept_.size() + (awaited ? 1 : 0)) staying = {foremost};

  dropped_.resize(launch().blockCount());
  std::erase_if(kept_, [&](const auto& entry) { return dropped_[entry.first] = !staying.contains(entry.first); });
  EventLog smaller;
  for (const Event& event : log_.events) {
    if (!dropped_[event.block]) smaller.addCopy(log_, event);
  }
  log_ = std::move(smaller);
}

void EventKeeper::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  record.log = std::move(log_);
  record.truncated = truncated_;
  for (const auto& [index, bytes] : kept_) record.keptBlocks.push_back(index);
}

}  // namespace warpwalk::analysis
