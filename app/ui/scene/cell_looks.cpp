#include "ui/scene/cell_looks.hpp"
#include <utility>

namespace warpwalk::ui {
namespace {

void note(CellLook& look, const replay::Touch& touch, bool outside, uint32_t step) {
  const bool writes = touch.kind != AccessKind::Read;
  // A result keeps its writer's colour when others read it later, and a mistake is not hidden by its neighbours.
  const bool keepsWriter = !writes && touch.step != step && look.written;
  if (look.outside == outside ? keepsWriter || (look.latest != nullptr && look.latest->step > touch.step)
                              : look.outside) {
    return;
  }
  const bool sameStep = look.latest != nullptr && look.latest->step == touch.step;
  look.several = sameStep && (look.several || look.latest->thread != touch.thread);
  look.latest = &touch;
  look.now = touch.step == step;
  look.written = writes;
  look.outside = outside;
  look.defined = touch.defined;
}

std::vector<CellLook> looksOf(const replay::Replay& replay, const ArrayBox& box, const Patch& patch, uint32_t step) {
  const Lattice& cells = box.cells;
  const bool final = box.shows == ArrayBox::Shows::Final;
  if (final) step = replay.timeline().lastStep();
  std::vector<CellLook> looks(patch.squareCount());
  const auto touches = replay.memory().touchesOf(box.key);
  for (uint32_t row = patch.firstRow; row < patch.endRow && box.shows != ArrayBox::Shows::Expected; ++row) {
    const uint32_t first = cells.slotOf(patch.slice, patch.firstColumn, row);
    const uint32_t end = std::min(first + patch.endColumn - patch.firstColumn, cells.count);
    const int64_t endCell = end == cells.count && !final ? INT64_MAX : box.cellOf(end);
    auto touch = first == 0 && !final ? touches.begin()
                                      : std::ranges::lower_bound(touches, box.cellOf(first), {}, &replay::Touch::cell);
    for (uint32_t accesses = 0; first < end && touch != touches.end() && touch->cell < endCell; ++touch) {
      if (touch->step > step) continue;
      const uint32_t slot = box.slotOf(touch->cell);
      CellLook& look = looks[patch.squareAt(patch.firstColumn + slot - first, row)];
      accesses = touch != touches.begin() && touch[-1].cell == touch->cell ? accesses + 1 : 1;
      look.accesses = std::max(look.accesses, accesses);
      note(look, *touch, box.isGhost(slot), step);
    }
  }
  const uint32_t buffer = box.key.index();
  const Contents* contents = box.key.block != kNone ? nullptr
                             : box.shows == ArrayBox::Shows::Expected
                                 ? &*replay.recording().kernels().roles[buffer].expected
                                 : &replay.memory().snapshotAt(box.key, step);
  cells.forEachSquare(patch, [&](uint32_t square, uint32_t slot, Rect) {
    CellLook& look = looks[square];
    if (look.latest == nullptr && contents != nullptr && !box.isGhost(slot)) {
      look.defined = contents->cell(*box.array, box.cellOf(slot)).has_value();
    }
  });
  return looks;
}

}  // namespace

std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step) {
  if (box.shows == ArrayBox::Shows::Expected) {
    return replay.recording().kernels().roles[box.key.index()].expected->cell(*box.array, cell);
  }
  return replay.memory()
      .cellAt(box.key, cell, box.shows == ArrayBox::Shows::Final ? replay.timeline().lastStep() : step)
      .value;
}

void CellLooks::beginFrame(uint64_t version, uint32_t step) {
  previous_ = std::exchange(current_, {});
  if (version != version_ || step != step_) previous_.clear();
  version_ = version;
  step_ = step;
}

const std::vector<CellLook>& CellLooks::of(const replay::Replay& replay, const ArrayBox& box, const Patch& patch) {
  const Known::key_type key{box.key, box.shows, box.cells.columns, patch};
  if (auto known = previous_.extract(key)) current_.insert(std::move(known));
  const auto [entry, added] = current_.try_emplace(key);
  if (added) entry->second = looksOf(replay, box, patch, step_);
  return entry->second;
}

}  // namespace warpwalk::ui
