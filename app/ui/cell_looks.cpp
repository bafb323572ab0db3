#include "ui/cell_looks.hpp"

namespace warpwalk::ui {

std::optional<Value> valueIn(const replay::Replay& replay, const ArrayBox& box, int64_t cell, uint32_t step) {
  if (box.shows == ArrayBox::Shows::Expected) {
    return replay.recording().roles[box.key.range / kRangesPerIndex].expected->cell(*box.array, cell);
  }
  return replay.memory()
      .cellAt(box.key, cell, box.shows == ArrayBox::Shows::Final ? replay.timeline().lastStep() : step)
      .value;
}

std::vector<CellLook> looksOf(const replay::Replay& replay, const ArrayBox& box, uint32_t step) {
  if (box.shows == ArrayBox::Shows::Final) step = replay.timeline().lastStep();
  std::vector<CellLook> looks(box.cells.count);
  for (uint32_t slot = 0; slot < looks.size(); ++slot) {
    looks[slot].defined = !box.isGhost(slot) && valueIn(replay, box, box.cellOf(slot), step);
  }
  if (box.shows == ArrayBox::Shows::Expected) return looks;

  for (const replay::Touch& touch : replay.memory().touchesOf(box.key)) {
    const bool outside = touch.cell < 0 || static_cast<uint64_t>(touch.cell) >= box.array->cellCount();
    if (touch.step > step || (outside && box.shows != ArrayBox::Shows::Now)) continue;
    CellLook& look = looks[box.slotOf(touch.cell)];
    const bool writes = touch.kind != AccessKind::Read;
    // A result keeps its writer's colour when others read it later.
    const bool keepsWriter = !writes && touch.step != step && look.written;
    if (keepsWriter || (look.latest != nullptr && look.latest->step > touch.step)) continue;
    const bool sameStep = look.latest != nullptr && look.latest->step == touch.step;
    look.several = sameStep && (look.several || look.latest->thread != touch.thread);
    look.latest = &touch;
    look.now = touch.step == step;
    look.written = writes;
    look.defined = look.defined || (writes && !outside);
  }
  return looks;
}

}  // namespace warpwalk::ui
