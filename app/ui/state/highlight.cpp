#include "ui/state/highlight.hpp"

namespace warpwalk::ui {
namespace {

/// A highlight stops growing at this many lanes or cells. More could not be told apart on the screen, and would stall
/// the pointer.
constexpr size_t kMostLanes = 50'000;

/// Adds the cells that one lane of an event accessed, if the event is an access to an array.
void addCells(const replay::Replay& replay, const Event& event, const uint64_t* words, std::set<CellId>& cells) {
  const Site& site = replay.program().sites[event.site];
  if (!site.isAccess()) return;
  const uint64_t address = words[kAddressColumn];
  const Array* array = replay.map().arrayAt(address);
  if (array == nullptr) return;

  const auto key = replay::ArrayKey::at(address, event.block);
  const int64_t last = replay::cellAtAddress(*array, address + site.bytes - 1);
  for (int64_t cell = replay::cellAtAddress(*array, address); cell <= last; ++cell) cells.insert({key, cell});
}

/// Adds a thread, the cells that it accessed, and the lines at which it did.
void highlightThread(Highlight& highlight, const replay::Replay& replay, ThreadId thread, uint32_t lastStep) {
  highlight.threads.insert(thread);
  const replay::Piece* latest = replay.timeline().latestPiece(thread, lastStep);
  if (latest == nullptr) return;

  const EventLog& log = replay.record().log;
  for (const uint32_t index : replay.timeline().eventsOf(thread)) {
    if (index > latest->event || highlight.cells.size() > kMostLanes) break;
    const Event& event = log.events[index];
    const Site& site = replay.program().sites[event.site];
    if (site.isAccess()) highlight.lines.insert(site.line);
    addCells(replay, event, log.wordsOf(event, thread.thread % kWarpSize), highlight.cells);
  }
}

/// Adds a cell, the threads that accessed it, and the lines at which they did.
void highlightCell(Highlight& highlight, const replay::Replay& replay, CellId cell, uint32_t lastStep) {
  highlight.cells.insert(cell);
  for (const replay::Touch& touch : replay.memory().cellAt(cell.array, cell.cell, lastStep).touches) {
    highlight.threads.insert(touch.thread);
    highlight.lines.insert(replay.siteOf(touch.step)->line);
  }
}

/// Adds a line, the threads that executed it, and the cells that they accessed there.
void highlightLine(Highlight& highlight, const replay::Replay& replay, SourceLine line, uint32_t lastStep) {
  highlight.lines.insert(line);
  const uint32_t endStep = std::min(lastStep + 1, replay.timeline().lastStep());
  size_t lanes = 0;
  for (uint32_t step = 1; step < endStep && lanes < kMostLanes; ++step) {
    if (replay.siteOf(step)->line != line) continue;
    replay.forEachLane(step, [&](const Event& event, uint32_t lane, const uint64_t* words) {
      ++lanes;
      highlight.threads.insert(event.threadOf(lane));
      addCells(replay, event, words, highlight.cells);
    });
  }
}

}  // namespace

Highlight::Highlight(const replay::Replay& replay, const Hover& hover, uint32_t lastStep) {
  if (const auto* thread = std::get_if<ThreadId>(&hover)) highlightThread(*this, replay, *thread, lastStep);
  if (const auto* cell = std::get_if<CellId>(&hover)) highlightCell(*this, replay, *cell, lastStep);
  if (const auto* line = std::get_if<SourceLine>(&hover)) highlightLine(*this, replay, *line, lastStep);
}

}  // namespace warpwalk::ui
