#include "ui/state/highlight.hpp"

namespace warpwalk::ui {
namespace {

/// More would not be told apart on the screen, and would stall the pointer.
constexpr size_t kMostLanes = 50'000;

void addCells(const replay::Replay& replay, const Event& event, const uint64_t* words, std::set<CellId>& cells) {
  const Site& site = replay.program().sites[event.site];
  const Array* array = site.isAccess() ? replay.map().arrayAt(words[kAddressColumn]) : nullptr;
  if (array == nullptr) return;
  const auto key = replay::ArrayKey::at(words[kAddressColumn], event.block);
  const int64_t last = replay::cellAtAddress(*array, words[kAddressColumn] + site.bytes - 1);
  for (int64_t cell = replay::cellAtAddress(*array, words[kAddressColumn]); cell <= last; ++cell) {
    cells.insert({key, cell});
  }
}

}  // namespace

Highlight::Highlight(const replay::Replay& replay, const Hover& hover, uint32_t lastStep) {
  const EventLog& log = replay.record().log;
  if (const auto* thread = std::get_if<ThreadId>(&hover)) {
    threads.insert(*thread);
    const replay::Piece* latest = replay.timeline().latestPiece(*thread, lastStep);
    for (const uint32_t index : replay.timeline().eventsOf(*thread)) {
      if (latest == nullptr || index > latest->event || cells.size() > kMostLanes) break;
      const Event& event = log.events[index];
      if (replay.program().sites[event.site].isAccess()) lines.insert(replay.program().sites[event.site].line);
      addCells(replay, event, log.wordsOf(event, thread->thread % kWarpSize), cells);
    }
  } else if (const auto* cell = std::get_if<CellId>(&hover)) {
    cells.insert(*cell);
    for (const replay::Touch& touch : replay.memory().cellAt(cell->array, cell->cell, lastStep).touches) {
      threads.insert(touch.thread);
      lines.insert(replay.siteOf(touch.step)->line);
    }
  } else if (const auto* line = std::get_if<SourceLine>(&hover)) {
    lines.insert(*line);
    size_t lanes = 0;
    for (uint32_t step = 1; step < std::min(lastStep + 1, replay.timeline().lastStep()) && lanes < kMostLanes; ++step) {
      if (replay.siteOf(step)->line != *line) continue;
      replay.forEachLane(step, [&](const Event& event, uint32_t lane, const uint64_t* words) {
        ++lanes;
        threads.insert(event.threadOf(lane));
        addCells(replay, event, words, cells);
      });
    }
  }
}

}  // namespace warpwalk::ui
