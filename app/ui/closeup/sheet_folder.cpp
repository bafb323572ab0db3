#include "ui/closeup/sheet_folder.hpp"

#include <algorithm>

namespace warpwalk::ui {
namespace {

constexpr size_t kMostBehaviourChanges = 3;
/// Where the behaviour changes more often than this, as with data or with every second thread, any neighbours show it.
constexpr size_t kMostChangesWorthFinding = 8;
/// What was opened by clicks may take this share of an axis, and earlier clicks get only what is left in the end.
constexpr float kShareOfOpened = 0.5F;

/// Returns the indices on both sides of the places along a line of threads where the behaviour changes. The changes
/// between the longest runs come first. `threadAt` gives the thread at an index.
std::vector<int64_t> behaviourChanges(const replay::BlockAccesses& accesses, Interval line, const auto& threadAt) {
  std::vector<int64_t> starts{line.first};
  for (int64_t index = line.first + 1; index <= line.last; ++index) {
    if (!accesses.behaveAlike(threadAt(index - 1), threadAt(index))) starts.push_back(index);
  }
  if (starts.size() > kMostChangesWorthFinding + 1) return {};
  starts.push_back(line.last + 1);

  std::vector<std::pair<int64_t, int64_t>> changes;
  for (size_t run = 1; run + 1 < starts.size(); ++run) {
    changes.emplace_back(starts[run - 1] - starts[run + 1], starts[run]);
  }
  std::ranges::sort(changes);
  changes.resize(std::min(changes.size(), kMostBehaviourChanges));

  std::vector<int64_t> sides;
  for (const auto& [order, start] : changes) sides.insert(sides.end(), {start - 1, start});
  return sides;
}

FoldedAxis foldAxisOfThreads(const Sheet& sheet, const replay::BlockStudy& study, const Framing& framing, bool isRows) {
  const auto line = isRows ? &replay::Spot::row : &replay::Spot::column;
  const Interval all = isRows ? sheet.extent.rows : sheet.extent.columns;
  const AxisRoom room = isRows ? sheet.rowRoom : sheet.columnRoom;
  const replay::Spot typical = sheet.form.spotOf(study.accesses.typicalThread(framing.threads));
  const auto threadAt = [&](int64_t index) {
    replay::Spot spot = typical;
    spot.*line = index;
    return static_cast<uint32_t>(sheet.form.cellAt(spot));
  };

  FoldedAxis::Wishes wishes{.wanted = {typical.*line}, .neighbours = all};
  const auto faulting = study.accesses.firstFaultingThread();
  if (faulting && framing.threads.holds(*faulting)) wishes.wanted.push_back(sheet.form.spotOf(*faulting).*line);
  wishes.wanted.insert(wishes.wanted.end(), {all.first, all.last});
  if (sheet.isStrip() && all.holds(typical.*line + 1)) wishes.wanted.push_back(typical.*line + 1);
  std::ranges::copy(behaviourChanges(study.accesses, all, threadAt), std::back_inserter(wishes.wanted));

  for (const uint32_t thread : framing.requiredThreads) wishes.required.push_back(sheet.form.spotOf(thread).*line);
  addOpenedIndices(wishes, framing, sheet.idOf(isRows), room);
  return {wishes, room};
}

FoldedAxis foldAxisOfArray(const Sheet& sheet, const Framing& framing, std::vector<int64_t> wanted, bool isRows) {
  const auto line = isRows ? &replay::Spot::row : &replay::Spot::column;
  const AxisRoom room = isRows ? sheet.rowRoom : sheet.columnRoom;
  FoldedAxis::Wishes wishes{.wanted = std::move(wanted),
                            .neighbours = isRows ? sheet.extent.rows : sheet.extent.columns};
  if (sheet.isStrip() && isRows) return {{.neighbours = wishes.neighbours}, room};

  if (sheet.stray) wishes.wanted.push_back(sheet.form.spotOf(*sheet.stray).*line);
  if (sheet.isStrip() && real(sheet.form.columns) <= room.cells) wishes.neighbours = sheet.form.whole().columns;
  wishes.wanted.insert(wishes.wanted.end(), {wishes.neighbours.first, wishes.neighbours.last});

  for (const CellId& cell : framing.requiredCells) {
    const replay::Spot spot = sheet.form.spotOf(cell.cell);
    const bool isInItsRow = !sheet.isStrip() || sheet.extent.rows.holds(spot.row);
    if (cell.array == sheet.key && sheet.variable == kNone && isInItsRow) wishes.required.push_back(spot.*line);
  }
  addOpenedIndices(wishes, framing, sheet.idOf(isRows), room);
  return {wishes, room};
}

}  // namespace

SheetFolder::SheetFolder(const Sheet& sheet, const replay::BlockStudy& study, std::span<const uint32_t> threads) {
  if (sheet.shows == Sheet::Shows::LocalArray) return;
  std::vector<AxisPlan::Demand> rows;
  std::vector<AxisPlan::Demand> columns;
  for (uint32_t rank = 0; rank < threads.size(); ++rank) {
    for (const replay::Access& access : study.accesses.of(threads[rank])) {
      if (access.range != sheet.key.range) continue;
      const replay::Spot spot = sheet.form.spotOf(access.cell);
      if (!sheet.isStrip()) rows.push_back({access.step, rank, spot.row});
      columns.push_back({access.step, rank, spot.column});
    }
  }
  rows_ = {std::move(rows), sheet.rowRoom};
  columns_ = {std::move(columns), sheet.columnRoom};
}

void SheetFolder::fold(Sheet& sheet, const Framing& framing, uint32_t step) const {
  sheet.rows = foldAxisOfArray(sheet, framing, rows_.wantedAt(step), true);
  sheet.columns = foldAxisOfArray(sheet, framing, columns_.wantedAt(step), false);
}

void foldThreads(Sheet& sheet, const replay::BlockStudy& study, const Framing& framing) {
  sheet.rows = foldAxisOfThreads(sheet, study, framing, true);
  sheet.columns = foldAxisOfThreads(sheet, study, framing, false);
}

void addOpenedIndices(FoldedAxis::Wishes& wishes, const Framing& framing, AxisId axis, AxisRoom room) {
  const auto opened = framing.opened.find(axis);
  if (opened == framing.opened.end()) return;

  const auto latest = std::max<size_t>(static_cast<size_t>(room.cells * kShareOfOpened), 1);
  for (size_t rank = 0; rank < opened->second.size(); ++rank) {
    const int64_t index = opened->second[rank];
    if (wishes.neighbours.holds(index)) (rank < latest ? wishes.required : wishes.wanted).push_back(index);
  }
}

}  // namespace warpwalk::ui
