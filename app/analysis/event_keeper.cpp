#include <map>
#include <ranges>
#include <set>

#include "analysis/observer_list.hpp"

namespace warpwalk::analysis {
namespace {

/// Returns the flat index of the block that the options ask for, or kNone if they name no block of the grid.
uint32_t wantedBlockOf(const ObserverContext& context) {
  const std::optional<Dim3> point = parsePoint(context.options.wantedBlock);
  return point && context.launch.grid.contains(*point) ? context.launch.grid.indexOf(*point) : kNone;
}

/// Keeps a launch's events for replay. It keeps all of them while they fit the budget. Beyond that, it keeps those of
/// the block that was asked for, the first blocks, the blocks that a finding names, and the last blocks.
class EventKeeper final : public Observer {
 public:
  explicit EventKeeper(const ObserverContext& context)
      : Observer(context),
        budgetBytes_(context.options.keptBytes),
        wantedBlock_(wantedBlockOf(context)),
        isSuspected_(context.isSuspected) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  [[nodiscard]] bool wantedBlockIsYetToCome() const {
    return wantedBlock_ != kNone && !bytesByBlock_.contains(wantedBlock_);
  }
  [[nodiscard]] std::set<uint32_t> blocksToKeep() const;
  void makeRoom();

  uint64_t budgetBytes_;
  uint32_t wantedBlock_;  ///< kNone if no block was asked for.
  std::function<bool(uint32_t)> isSuspected_;
  EventLog log_;
  std::map<uint32_t, uint64_t> bytesByBlock_;  ///< The size of the events of each block that is in the log.
  std::vector<bool> dropped_;                  ///< For each block, whether its events have been given up.
  bool truncated_ = false;
};

void EventKeeper::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (truncated_ || (event.block < dropped_.size() && dropped_[event.block])) continue;
    bytesByBlock_[event.block] += sizeof(Event) + event.wordCount() * sizeof(uint64_t);
    log_.addCopy(batch, event);
    if (log_.byteSize() > budgetBytes_) makeRoom();
  }
}

std::set<uint32_t> EventKeeper::blocksToKeep() const {
  const uint32_t mostImportant = wantedBlock_ != kNone ? wantedBlock_ : bytesByBlock_.begin()->first;
  std::set<uint32_t> kept{mostImportant};

  // The first blocks, the suspected blocks and the last blocks each get a share of the budget.
  const auto keepWithin = [&](uint64_t share, auto&& blocks) {
    for (const auto& [index, bytes] : blocks) {
      if (bytes > share) break;
      share -= bytes;
      kept.insert(index);
    }
  };
  const auto isSuspected = [this](const auto& entry) { return isSuspected_(entry.first); };
  keepWithin(budgetBytes_ / 4, bytesByBlock_);
  keepWithin(budgetBytes_ / 4, bytesByBlock_ | std::views::filter(isSuspected));
  keepWithin(budgetBytes_ / 8, bytesByBlock_ | std::views::reverse);

  const bool freesNothing = kept.size() == bytesByBlock_.size() + (wantedBlockIsYetToCome() ? 1 : 0);
  if (freesNothing) return {mostImportant};
  return kept;
}

void EventKeeper::makeRoom() {
  // One block that outgrows the budget by itself is kept as far as it has come.
  truncated_ = bytesByBlock_.size() == 1 && !wantedBlockIsYetToCome();
  if (truncated_) return;

  const std::set<uint32_t> kept = blocksToKeep();
  dropped_.resize(launch().blockCount());
  for (const auto& [index, bytes] : bytesByBlock_) dropped_[index] = !kept.contains(index);
  std::erase_if(bytesByBlock_, [&](const auto& entry) { return !kept.contains(entry.first); });

  EventLog smaller;
  for (const Event& event : log_.events) {
    if (!dropped_[event.block]) smaller.addCopy(log_, event);
  }
  log_ = std::move(smaller);
}

void EventKeeper::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  record.log = std::move(log_);
  record.truncated = truncated_;
  for (const auto& [index, bytes] : bytesByBlock_) record.keptBlocks.push_back(index);
}

}  // namespace

std::unique_ptr<Observer> makeEventKeeper(const ObserverContext& context) {
  if (context.options.keptBytes == 0) return nullptr;
  return std::make_unique<EventKeeper>(context);
}

}  // namespace warpwalk::analysis
