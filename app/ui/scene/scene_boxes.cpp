#include "ui/scene/scene_boxes.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

/// Boxes are merged into squares until a square has this many pixels along each side.
constexpr float kSmallestSquare = 3;

/// Divides a line into `count` intervals of length `pitch`, and returns the index of the one nearest to `offset`.
uint32_t indexAt(float offset, float pitch, uint32_t count) {
  return static_cast<uint32_t>(std::clamp(std::floor(double{offset} / pitch), 0.0, static_cast<double>(count - 1)));
}

}  // namespace

Point Lattice::size() const {
  if (count == 0) return {};
  const Point extent{real(std::min(slices(), slicesAcross)) * slicePitch().x,
                     real(divideRoundingUp(slices(), slicesAcross)) * slicePitch().y};
  return extent - sliceGap - (pitch - box);
}

Rect Lattice::boxOf(uint32_t slot) const {
  const uint32_t slice = slot / (columns * rows);
  const uint32_t sliceRow = slice / slicesAcross;
  const uint32_t row = slot / columns % rows;
  return {origin.x + real(slice % slicesAcross) * slicePitch().x + real(slot % columns) * pitch.x,
          origin.y + real(sliceRow) * slicePitch().y + real(row) * pitch.y, box.x, box.y};
}

std::optional<uint32_t> Lattice::slotAt(Point point) const {
  if (!bounds().contains(point)) return std::nullopt;
  const Point offset = point - origin;
  const uint32_t sliceColumn = indexAt(offset.x, slicePitch().x, slicesAcross);
  const uint32_t sliceRow = indexAt(offset.y, slicePitch().y, slices());
  const uint32_t column = indexAt(offset.x - real(sliceColumn) * slicePitch().x, pitch.x, columns);
  const uint32_t row = indexAt(offset.y - real(sliceRow) * slicePitch().y, pitch.y, rows);

  const uint32_t slot = slotOf(sliceRow * slicesAcross + sliceColumn, column, row);
  if (slot >= count || !boxOf(slot).inset(-1).contains(point)) return std::nullopt;
  return slot;
}

Lattice Lattice::through(const Lens& lens) const {
  Lattice seen = *this;
  seen.origin = lens(origin);
  seen.box = lens.scaled(box);
  seen.pitch = lens.scaled(pitch);
  seen.sliceGap = lens.scaled(sliceGap);
  return seen;
}

std::vector<Patch> Lattice::patchesIn(Rect view) const {
  std::vector<Patch> patches;
  if (count == 0 || !bounds().overlaps(view)) return patches;

  uint32_t bin = 1;
  while (real(bin) * std::min(pitch.x, pitch.y) < kSmallestSquare) bin *= 2;

  for (uint32_t slice = 0; slice < slices(); ++slice) {
    const Point corner = boxOf(slotOf(slice, 0, 0)).corner();
    if (!Rect{corner.x, corner.y, slicePitch().x, slicePitch().y}.overlaps(view)) continue;

    // The part in view is widened to whole squares, so that they do not change as the view moves.
    const Rect part = view.moved(corner * -1);
    patches.push_back({.slice = slice,
                       .bin = bin,
                       .firstColumn = indexAt(part.x, pitch.x, columns) / bin * bin,
                       .endColumn = std::min(alignUp(indexAt(part.right(), pitch.x, columns) + 1, bin), columns),
                       .firstRow = indexAt(part.y, pitch.y, rows) / bin * bin,
                       .endRow = std::min(alignUp(indexAt(part.bottom(), pitch.y, rows) + 1, bin), rows)});
  }
  return patches;
}

int64_t ArrayBox::cellOfPixel(uint32_t slot) const {
  // The ghosts below an image with planes follow its last plane.
  const int64_t row = int64_t{slot / image->width} - (ghostsBefore > 0 ? 1 : 0);
  const bool followsPlanes = image->planar && row >= image->height;
  return image->cellOf(slot % image->width, row, followsPlanes ? image->channels - 1 : 0);
}

ArrayBox ArrayBox::through(const Lens& lens) const {
  ArrayBox seen = *this;
  seen.label = lens(label);
  seen.cells = cells.through(lens);
  return seen;
}

ArrayBox ArrayBox::inBlock(uint32_t block, const Lens& lens) const {
  ArrayBox seen = through(lens);
  seen.key.block = block;
  return seen;
}

}  // namespace warpwalk::ui
