#include <map>
#include <ranges>
#include <set>

#include "analysis/observer_list.hpp"
#include "base/text.hpp"
#include "trace/device/console.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {
namespace {

/// Returns the flat indices of the grid's blocks that the options ask for, the most important first.
std::vector<uint32_t> wantedBlocksOf(const ObserverContext& context) {
  std::vector<uint32_t> blocks;
  for (const std::string& text : split(context.options.wantedBlock, Focus::kBetweenBlocks)) {
    const std::optional<Dim3> point = parsePoint(text);
    if (point && context.launch.grid.contains(*point)) blocks.push_back(context.launch.grid.indexOf(*point));
  }
  return blocks;
}

/// Keeps a launch's events for replay. It keeps all of them while they fit the budget. Beyond that, it keeps those of
/// the block that was asked for, the first blocks, the blocks that a finding names, and the last blocks.
///
/// While blocks come one after another, it knows beforehand which are first and last. Any other block only *passes*:
/// its events are held apart until it ends, and then dropped unless it is suspected. A digest can stand for such a
/// block.
class EventKeeper final : public Observer {
 public:
  explicit EventKeeper(const ObserverContext& context)
      : Observer(context),
        budgetBytes_(context.options.keptBytes),
        wantedBlocks_(wantedBlocksOf(context)),
        wantedBlock_(wantedBlocks_.empty() ? kNone : wantedBlocks_[0]),
        isSuspected_(context.isSuspected) {}

  void consume(const EventLog& batch) override;
  bool accepts(const BlockDigest& digest) override { return truncated_ || onlyPasses(digest.block); }
  void consumeDigest(const BlockDigest& digest) override {
    for (const Event& event : digest.outward.events()) noteWrites(digest.outward, event);
  }
  [[nodiscard]] bool keepsSuspects() const override { return true; }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  [[nodiscard]] bool wantedBlockIsYetToCome() const {
    return wantedBlock_ != kNone && !bytesByBlock_.contains(wantedBlock_);
  }
  [[nodiscard]] bool onlyPasses(uint32_t block) const;
  /// Notes that an event is of another block than the one before.
  void changeBlock(uint32_t block);
  /// Ends the passing of a block, and keeps its events or drops them.
  void endPassing(bool keeps);
  void keep(const EventLog& log, const Event& event);
  [[nodiscard]] std::set<uint32_t> blocksToKeep() const;
  void makeRoom();
  template <class Log>
  void noteWrites(const Log& log, const Event& event);

  uint64_t budgetBytes_;
  std::vector<uint32_t> wantedBlocks_;
  uint32_t wantedBlock_;  ///< The first of those, or kNone if no block was asked for.
  std::function<bool(uint32_t)> isSuspected_;
  EventLog log_;
  std::map<uint32_t, uint64_t> bytesByBlock_;  ///< The size of the events of each block that is in the log.
  std::vector<bool> dropped_;                  ///< For each block, whether its events have been given up.
  bool truncated_ = false;
  bool overflowed_ = false;  ///< Whether the log has reached its budget. From then on, `writers_` is kept up.
  std::map<uint64_t, BufferWriters> writers_;

  uint32_t latestBlock_ = kNone;
  uint32_t runningThreads_ = 0;  ///< Those of the latest block that have not ended.
  bool interleaved_ = false;     ///< Whether two blocks have ever been running at once.
  uint32_t lastBlocks_ = 0;      ///< After an overflow, how many blocks should fit into the share of the last ones.
  bool isPassing_ = false;       ///< Whether the latest block is.
  EventLog passing_;
};

bool EventKeeper::onlyPasses(uint32_t block) const {
  const bool isFirstOrLast = block < 2 * uint64_t{lastBlocks_} || launch().blockCount() - block <= lastBlocks_;
  return overflowed_ && !interleaved_ && !isFirstOrLast && std::ranges::count(wantedBlocks_, block) == 0;
}

void EventKeeper::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (overflowed_) noteWrites(batch, event);
    if (event.block != latestBlock_) changeBlock(event.block);

    if (!isPassing_) {
      keep(batch, event);
    } else if (passing_.byteSize() <= budgetBytes_ / 2) {
      passing_.addCopy(batch, event);
    }

    if (siteOf(event).endsThread()) runningThreads_ -= laneCount(event.lanes);
    if (isPassing_ && runningThreads_ == 0) endPassing(isSuspected_(event.block));
  }
}

void EventKeeper::changeBlock(uint32_t block) {
  interleaved_ = interleaved_ || runningThreads_ != 0;
  if (isPassing_) endPassing(/*keeps=*/true);

  latestBlock_ = block;
  runningThreads_ = launch().threadsPerBlock();
  isPassing_ = !truncated_ && onlyPasses(block);
}

void EventKeeper::endPassing(bool keeps) {
  if (passing_.byteSize() > budgetBytes_ / 2) {
    dropped_[latestBlock_] = true;
  } else if (keeps) {
    for (const Event& event : passing_.events) keep(passing_, event);
  }
  isPassing_ = false;
  passing_.clear();
}

void EventKeeper::keep(const EventLog& log, const Event& event) {
  if (truncated_ || (event.block < dropped_.size() && dropped_[event.block])) return;
  bytesByBlock_[event.block] += sizeof(Event) + event.wordCount() * sizeof(uint64_t);
  log_.addCopy(log, event);
  if (log_.byteSize() > budgetBytes_) makeRoom();
}

template <class Log>
void EventKeeper::noteWrites(const Log& log, const Event& event) {
  BufferWriters* writers = nullptr;
  forEachGlobalWrite(log, event, siteOf(event), [&](uint64_t address, WrittenSpan span) {
    if (writers == nullptr || writers->buffer != arrayIndexOf(address)) {
      const auto [entry, isNew] = writers_.try_emplace(arrayIndexOf(address));
      writers = &entry->second;
      if (isNew) {
        const Field narrowest = std::ranges::min(map().arrayAt(address)->element.fields, {}, &Field::bytes);
        *writers = {static_cast<uint32_t>(entry->first), narrowest.bytes()};
      }
    }

    const uint64_t first = span.first / writers->unitBytes;
    const uint64_t end = divideRoundingUp(span.end, writers->unitBytes);
    if (writers->blocks.size() < end) writers->blocks.resize(end, kNone);
    std::fill_n(&writers->blocks[first], end - first, event.block);
  });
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
  const auto isAlsoWanted = [&](const auto& entry) {
    return entry.first != mostImportant && std::ranges::count(wantedBlocks_, entry.first) != 0;
  };
  keepWithin(budgetBytes_ / 2, bytesByBlock_ | std::views::filter(isAlsoWanted));
  keepWithin(budgetBytes_ / 4, bytesByBlock_);
  keepWithin(budgetBytes_ / 4, bytesByBlock_ | std::views::filter(isSuspected));
  const auto mayBeLast = [this](const auto& entry) { return !onlyPasses(entry.first) || isSuspected_(entry.first); };
  keepWithin(budgetBytes_ / 8, bytesByBlock_ | std::views::reverse | std::views::filter(mayBeLast));

  const bool freesNothing = kept.size() == bytesByBlock_.size() + (wantedBlockIsYetToCome() ? 1 : 0);
  if (!freesNothing) return kept;

  // Give up the blocks that nobody asked for, or if there are none, all but one.
  const size_t unasked = std::erase_if(
      kept, [&](uint32_t block) { return block != mostImportant && std::ranges::count(wantedBlocks_, block) == 0; });
  return unasked != 0 ? kept : std::set{mostImportant};
}

void EventKeeper::makeRoom() {
  if (!std::exchange(overflowed_, true)) {
    for (const Event& event : log_.events) noteWrites(log_, event);
    lastBlocks_ = std::max(size32(bytesByBlock_) / 8, 1U);
  }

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
  // A block that has not ended is where the launch stopped.
  if (isPassing_) endPassing(/*keeps=*/true);
  record.log = std::move(log_);
  record.truncated = truncated_;
  for (const auto& [index, bytes] : bytesByBlock_) record.keptBlocks.push_back(index);
  for (auto& [buffer, writers] : writers_) record.writers.push_back(std::move(writers));
}

}  // namespace

std::unique_ptr<Observer> makeEventKeeper(const ObserverContext& context) {
  if (context.options.keptBytes == 0) return nullptr;
  return std::make_unique<EventKeeper>(context);
}

}  // namespace warpwalk::analysis
