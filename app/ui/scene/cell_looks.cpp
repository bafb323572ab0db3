#include "ui/scene/cell_looks.hpp"

#include <utility>

namespace warpwalk::ui {
namespace {

/// Whether an access should colour a square in place of the one that does so far.
bool takesOver(const CellLook& look, const replay::Touch& touch, bool outside, uint32_t step) {
  // An access that is out of bounds wins, so that a mistake is not hidden by its neighbours.
  if (look.outside != outside) return outside;
  // A result keeps its writer's colour when others have read it since.
  if (look.written && touch.kind == AccessKind::Read && touch.step != step) return false;
  return look.latest == nullptr || touch.step >= look.latest->step;
}

void addTouch(CellLook& look, const replay::Touch& touch, bool outside, uint32_t step) {
  if (!takesOver(look, touch, outside, step)) return;

  const bool sameStep = look.latest != nullptr && look.latest->step == touch.step;
  look.several = sameStep && (look.several || look.latest->thread != touch.thread);
  look.latest = &touch;
  look.now = touch.step == step;
  look.written = touch.kind != AccessKind::Read;
  look.outside = outside;
  look.defined = touch.defined;
}

/// Adds the accesses up to `step` to the looks of one row of a patch. `touches` are the array's, sorted by cell.
void addTouchesOfRow(std::vector<CellLook>& looks, std::span<const replay::Touch> touches, const ArrayBox& box,
                     const Patch& patch, uint32_t row, uint32_t step) {
  const uint32_t firstSlot = box.cells.slotOf(patch.slice, patch.firstColumn, row);
  const uint32_t endSlot = std::min(firstSlot + patch.endColumn - patch.firstColumn, box.cells.count);
  if (firstSlot >= endSlot) return;

  // The outermost slots also take the accesses beyond them, except in a copy, which has no ghosts.
  const bool takesStrays = box.shows == ArrayBox::Shows::Now;
  const int64_t firstCell = takesStrays && firstSlot == 0 ? INT64_MIN : box.cellOf(firstSlot);
  const int64_t endCell = takesStrays && endSlot == box.cells.count ? INT64_MAX : box.cellOf(endSlot);

  uint32_t accessesToCell = 0;
  for (auto touch = std::ranges::lower_bound(touches, firstCell, {}, &replay::Touch::cell);
       touch != touches.end() && touch->cell < endCell; ++touch) {
    if (touch->step > step) continue;
    const bool sameCell = touch != touches.begin() && std::prev(touch)->cell == touch->cell;
    accessesToCell = sameCell ? accessesToCell + 1 : 1;

    const uint32_t slot = box.slotOf(touch->cell);
    CellLook& look = looks[patch.squareAt(patch.firstColumn + slot - firstSlot, row)];
    look.accesses = std::max(look.accesses, accessesToCell);
    addTouch(look, *touch, box.isGhost(slot), step);
  }
}

/// Returns the values of a box that shows what is expected. The layout makes such a box only if they exist.
const Contents& expectedContentsOf(const replay::Replay& replay, const ArrayBox& box) {
  return *replay.recording().roleOf(box.key.index()).expected;
}

std::vector<CellLook> looksOf(const replay::Replay& replay, const ArrayBox& box, const Patch& patch, uint32_t step) {
  if (box.shows == ArrayBox::Shows::Final) step = replay.timeline().lastStep();
  const bool showsExpected = box.shows == ArrayBox::Shows::Expected;

  std::vector<CellLook> looks(patch.squareCount());
  if (!showsExpected) {
    const auto touches = replay.memory().touchesOf(box.key);
    for (uint32_t row = patch.firstRow; row < patch.endRow; ++row) {
      addTouchesOfRow(looks, touches, box, patch, row, step);
    }
  }

  // A shared cell that nothing has accessed has no value. For a buffer's cell, its contents tell.
  if (box.key.block != kNone) return looks;
  const Contents& contents =
      showsExpected ? expectedContentsOf(replay, box) : replay.memory().snapshotAt(box.key, step);
  box.cells.forEachSquare(patch, [&](uint32_t square, uint32_t slot, Rect) {
    CellLook& look = looks[square];
    if (look.latest == nullptr && !box.isGhost(slot)) {
      look.defined = contents.cell(*box.array, box.cellOf(slot)).has_value();
    }
  });
  return looks;
}

}  // namespace

std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step) {
  if (box.shows == ArrayBox::Shows::Expected) return expectedContentsOf(replay, box).cell(*box.array, cell);
  if (box.shows == ArrayBox::Shows::Final) step = replay.timeline().lastStep();
  return replay.memory().cellAt(box.key, cell, step).value;
}

CellLook lookInBlock(const replay::Replay& replay, replay::CellId cell, uint32_t block, uint32_t step) {
  const replay::CellState state = replay.memory().cellAt(cell.array, cell.cell, step);
  const bool outside = !replay.map().arrayInRange(cell.array.range)->hasCell(cell.cell);
  CellLook look{.defined = state.value.has_value(), .outside = outside};
  for (const replay::Touch& touch : state.touches) {
    if (touch.thread.block != block) continue;
    ++look.accesses;
    addTouch(look, touch, outside, step);
  }
  return look;
}

void CellLooks::beginFrame(uint64_t version, uint32_t step) {
  previous_ = std::exchange(current_, {});
  if (version != version_ || step != step_) previous_.clear();
  version_ = version;
  step_ = step;
}

const std::vector<CellLook>& CellLooks::of(const replay::Replay& replay, const ArrayBox& box, const Patch& patch) {
  const Key key{box.key, box.shows, box.cells.columns, patch};
  if (auto known = previous_.extract(key)) current_.insert(std::move(known));
  const auto [entry, added] = current_.try_emplace(key);
  if (added) entry->second = looksOf(replay, box, patch, step_);
  return entry->second;
}

}  // namespace warpwalk::ui
