#include "replay/timeline.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "trace/thread_position.hpp"

namespace warpwalk::replay {

/// Gives each warp a queue of its events, and again and again takes the earliest position that some warp is free to
/// reach. Everything that an entry waits for was recorded before it, so the queues always drain.
class StepBuilder {
 public:
  StepBuilder(const LaunchRecord& record, const MemoryMap& map, BlockOrder order, Timeline& timeline)
      : log_(record.log),
        program_(record.launch.program),
        blockRuns_(record.blockRuns),
        map_(map),
        order_(order),
        timeline_(timeline),
        tracker_(program_),
        ready_([this](const Turn& a, const Turn& b) {
          return a.first != b.first ? a.first < b.first : tracker_.before(a.second, b.second);
        }) {}

  void build() {
    for (uint32_t index = 0; index < log_.events.size(); ++index) enqueue(index);
    for (auto& [key, queue] : queues_) offer(queue);
    timeline_.steps_.emplace_back();
    while (!ready_.empty()) takeStep();
    timeline_.steps_.emplace_back();
  }

 private:
  struct Queue;
  /// A position, after a rank if blocks or warps take turns.
  using Turn = std::pair<uint32_t, Position>;

  /// Something that entries wait for: the arrivals at one barrier, or one synchronising access.
  struct Gate {
    uint32_t missing = 0;
    std::vector<Queue*> waiting;
  };

  struct Entry {
    Turn turn;
    Piece piece;
    std::vector<uint32_t> waitsFor;
    uint32_t opens = kNone;
  };

  struct Queue {
    Timeline::Warp* warp = nullptr;
    PositionTracker::WarpState positions;
    std::array<uint32_t, kWarpSize> barriersPassed{};
    LaneMask atBarrier = 0;
    std::vector<Entry> entries;
    size_t next = 0;
  };

  [[nodiscard]] bool isShown(const Event& event) const {
    const Site& site = program_.sites[event.site];
    if (site.isAccess()) {
      const Array* array = map_.arrayAt(*log_.wordsOf(event));
      return event.flagged != 0 || !array->hidden;
    }
    return site.kind != SiteKind::Opaque && site.kind != SiteKind::Call && site.kind != SiteKind::Return &&
           site.kind != SiteKind::PrintArgument && site.kind != SiteKind::Exit;
  }

  [[nodiscard]] uint32_t rankOf(uint32_t block) const {
    if (order_ == BlockOrder::AsRecorded) return warpChanges_;
    if (order_ == BlockOrder::AsExecuted && !blockRuns_.empty()) return blockRuns_[block].firstEvent;
    return order_ == BlockOrder::Together ? 0 : block;
  }

  uint32_t barrierGate(uint32_t block, uint32_t number) {
    const auto [gate, added] = barrierGates_.try_emplace({block, number}, size32(gates_));
    if (added) gates_.emplace_back();
    return gate->second;
  }

  void enqueue(uint32_t index) {
    const Event& event = log_.events[index];
    const Site& site = program_.sites[event.site];
    Queue& queue = queues_[{event.block, event.warp}];
    if (queue.warp == nullptr) queue.warp = &timeline_.warps_[{event.block, event.warp}];
    warpChanges_ += std::exchange(latestQueue_, &queue) != &queue ? 1 : 0;
    queue.warp->events.push_back(index);
    tracker_.advance(queue.positions, event, [&](LaneMask lanes, Position position) {
      if (!isShown(event)) return;
      Entry entry{{rankOf(event.block), {position.context, site.action}}, {index, lanes}};
      if (const LaneMask leaving = lanes & queue.atBarrier) {
        entry.waitsFor.push_back(barrierGate(event.block, queue.barriersPassed[firstLane(leaving)] - 1));
        queue.atBarrier &= ~leaving;
      }
      if (site.kind == SiteKind::Barrier) {
        entry.opens = barrierGate(event.block, queue.barriersPassed[firstLane(lanes)]);
        for (const uint32_t lane : Lanes{lanes}) ++queue.barriersPassed[lane];
        queue.atBarrier |= lanes;
      }
      if (site.synchronising) chainByAddress(event, entry);
      if (entry.opens != kNone) ++gates_[entry.opens].missing;
      queue.entries.push_back(std::move(entry));
    });
  }

  void chainByAddress(const Event& event, Entry& entry) {
    entry.opens = append(gates_, {});
    for (const uint32_t lane : Lanes{entry.piece.lanes}) {
      const uint64_t address = *log_.wordsOf(event, lane);
      auto& latest = latestAccess_[spaceOf(address) == Space::Shared ? event.block : kNone];
      const auto [previous, first] = latest.try_emplace(address, entry.opens);
      if (previous->second != entry.opens) entry.waitsFor.push_back(std::exchange(previous->second, entry.opens));
    }
  }

  /// Files the queue under the gate that its next entry waits for, or else under that entry's position.
  void offer(Queue& queue) {
    if (queue.next == queue.entries.size()) return;
    Entry& entry = queue.entries[queue.next];
    while (!entry.waitsFor.empty() && gates_[entry.waitsFor.back()].missing == 0) entry.waitsFor.pop_back();
    (entry.waitsFor.empty() ? ready_[entry.turn] : gates_[entry.waitsFor.back()].waiting).push_back(&queue);
  }

  void takeStep() {
    const Turn turn = ready_.begin()->first;
    const Position position = turn.second;
    const uint32_t step =
        append(timeline_.steps_, {position.site, tracker_.passOf(position), size32(timeline_.pieces_)});
    if (program_.sites[position.site].kind == SiteKind::Barrier) timeline_.barrierSteps_.push_back(step);
    // A warp may come back to this position at once: with the statement's next load, or when its atomic's turn comes.
    while (const auto queues = ready_.extract(turn)) {
      for (Queue* queue : queues.mapped()) {
        const Entry& entry = queue->entries[queue->next++];
        queue->warp->pieces.push_back(append(timeline_.pieces_, {entry.piece.event, entry.piece.lanes, step}));
        for (const uint32_t lane : Lanes{entry.piece.lanes}) queue->warp->finalSteps[lane] = step;
        if (entry.opens != kNone && --gates_[entry.opens].missing == 0) {
          for (Queue* woken : std::exchange(gates_[entry.opens].waiting, {})) offer(*woken);
        }
        offer(*queue);
      }
    }
    timeline_.steps_[step].pieceCount = size32(timeline_.pieces_) - timeline_.steps_[step].firstPiece;
  }

  const EventLog& log_;
  const Program& program_;
  const std::vector<BlockRun>& blockRuns_;
  const MemoryMap& map_;
  BlockOrder order_;
  Timeline& timeline_;
  PositionTracker tracker_;
  std::map<std::pair<uint32_t, uint32_t>, Queue> queues_;
  const Queue* latestQueue_ = nullptr;
  uint32_t warpChanges_ = 0;
  std::vector<Gate> gates_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> barrierGates_;
  std::unordered_map<uint32_t, std::unordered_map<uint64_t, uint32_t>> latestAccess_;  ///< By block, then address.
  std::map<Turn, std::vector<Queue*>, std::function<bool(const Turn&, const Turn&)>> ready_;
};

std::vector<BlockOrder> ordersFor(const Recording& recording, uint32_t launch) {
  const LaunchRecord& record = recording.launches[launch];
  std::vector<BlockOrder> orders{BlockOrder::Together};
  // Whoever asks for that schedule wants to see it. A random one's log is put together again, and so is not its order.
  if (recording.schedule == Schedule{Schedule::Order::Reverse}) orders.insert(orders.begin(), BlockOrder::AsRecorded);
  if (record.keptBlocks.size() > 1) orders.push_back(BlockOrder::OneAtATime);
  if (record.keptBlocks.size() > 1 && !record.blockRuns.empty()) orders.push_back(BlockOrder::AsExecuted);
  return orders;
}

Timeline::Timeline(const LaunchRecord& record, const MemoryMap& map, BlockOrder order) : log_(record.log) {
  StepBuilder(record, map, order, *this).build();
}

const Timeline::Warp& Timeline::warpOf(ThreadId thread) const {
  static const Warp kUnrecorded;
  const auto warp = warps_.find({thread.block, thread.thread / kWarpSize});
  return warp == warps_.end() ? kUnrecorded : warp->second;
}

std::vector<uint32_t> Timeline::eventsOf(ThreadId thread) const {
  std::vector<uint32_t> events;
  std::ranges::copy_if(warpOf(thread).events, std::back_inserter(events),
                       [&](uint32_t event) { return hasLane(log_.events[event].lanes, thread.thread % kWarpSize); });
  return events;
}

const Piece* Timeline::latestPiece(ThreadId thread, uint32_t step) const {
  const std::vector<uint32_t>& indices = warpOf(thread).pieces;
  auto index = std::ranges::upper_bound(indices, step, {}, [this](uint32_t piece) { return pieces_[piece].step; });
  while (index != indices.begin()) {
    if (const Piece& piece = pieces_[*--index]; hasLane(piece.lanes, thread.thread % kWarpSize)) return &piece;
  }
  return nullptr;
}

uint32_t Timeline::finalStepOf(ThreadId thread) const { return warpOf(thread).finalSteps[thread.thread % kWarpSize]; }

std::vector<Piece> Timeline::piecesOfWarpAt(ThreadId thread, uint32_t step) const {
  std::vector<Piece> pieces;
  const auto stepOfPiece = [this](uint32_t piece) { return pieces_[piece].step; };
  for (const uint32_t piece : std::ranges::equal_range(warpOf(thread).pieces, step, {}, stepOfPiece)) {
    pieces.push_back(pieces_[piece]);
  }
  return pieces;
}

uint32_t Timeline::stepOf(ThreadId thread, uint32_t event) const {
  const std::vector<uint32_t>& indices = warpOf(thread).pieces;
  auto index = std::ranges::lower_bound(indices, event, {}, [this](uint32_t piece) { return pieces_[piece].event; });
  while (index != indices.end() && !hasLane(pieces_[*index].lanes, thread.thread % kWarpSize)) ++index;
  return index != indices.end() ? pieces_[*index].step : finalStepOf(thread);
}

std::vector<Piece> Timeline::piecesOfWarp(uint32_t block, uint32_t warp) const {
  std::vector<Piece> pieces;
  for (const uint32_t index : warpOf({block, warp * kWarpSize}).pieces) pieces.push_back(pieces_[index]);
  return pieces;
}

std::vector<Piece> Timeline::piecesOf(ThreadId thread) const {
  std::vector<Piece> pieces = piecesOfWarp(thread.block, thread.thread / kWarpSize);
  std::erase_if(pieces, [&](const Piece& piece) { return !hasLane(piece.lanes, thread.thread % kWarpSize); });
  return pieces;
}

}  // namespace warpwalk::replay
