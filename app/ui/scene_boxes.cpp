#include "ui/scene_boxes.hpp"

namespace warpwalk::ui {

Point Lattice::size() const {
  if (count == 0) return {};
  const uint32_t slices = divideRoundingUp(count, columns * rows);
  const Rect last = boxOf(((slices - 1) / slicesAcross * slicesAcross + 1) * columns * rows - 1);
  const float across = real(std::min(slices, slicesAcross));
  return {across * (real(columns) * pitch.x + kSliceGap) - kSliceGap - (pitch.x - box.x), last.bottom() - origin.y};
}

Rect Lattice::boxOf(uint32_t slot) const {
  const uint32_t slice = slot / (columns * rows);
  const uint32_t row = slot / columns % rows;
  const uint32_t sliceRow = slice / slicesAcross;
  return {
      origin.x + real(slice % slicesAcross) * (real(columns) * pitch.x + kSliceGap) + real(slot % columns) * pitch.x,
      origin.y + real(sliceRow) * (real(rows) * pitch.y + kSliceGap) + real(row) * pitch.y, box.x, box.y};
}

std::optional<uint32_t> Lattice::slotAt(Point point) const {
  if (!Rect{origin.x, origin.y, size().x, size().y}.contains(point)) return std::nullopt;
  for (uint32_t slot = 0; slot < count; ++slot) {
    if (boxOf(slot).inset(-0.5F).contains(point)) return slot;
  }
  return std::nullopt;
}

uint32_t ArrayBox::slotOf(int64_t cell) const {
  const auto inside = static_cast<int64_t>(array->cellCount());
  if (cell < 0) return static_cast<uint32_t>(std::max<int64_t>(ghostsBefore + cell / bin, 0));
  if (cell >= inside) {
    return static_cast<uint32_t>(std::min<int64_t>(cells.count - ghostsAfter + (cell - inside) / bin, cells.count - 1));
  }
  const auto index = static_cast<uint32_t>(cell);
  return ghostsBefore +
         (rowLength == 0 ? index / bin : index / rowLength / bin * cells.columns + index % rowLength / bin);
}

int64_t ArrayBox::cellOf(uint32_t slot) const {
  const int64_t index = int64_t{slot} - ghostsBefore;
  if (slot >= cells.count - ghostsAfter) {
    return static_cast<int64_t>(array->cellCount()) + int64_t{slot - (cells.count - ghostsAfter)} * bin;
  }
  return (rowLength == 0 || index < 0 ? index : index / cells.columns * rowLength + index % cells.columns) * bin;
}

}  // namespace warpwalk::ui
