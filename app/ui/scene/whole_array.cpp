#include "ui/scene/whole_array.hpp"

namespace warpwalk::ui {

void WholeArray::follow(const Walk& walk) {
  if (version_ == walk.version()) return;
  version_ = walk.version();
  images_ = replay::imagesOf(*walk.replay());
  ranges_.clear();
}

const replay::Images& WholeArray::images(const Walk& walk) {
  follow(walk);
  return images_;
}

const replay::ImageShape* WholeArray::imageOf(const Walk& walk, replay::ArrayKey buffer) {
  follow(walk);
  const auto found = images_.find(buffer.index());
  return buffer.block == kNone && found != images_.end() ? &found->second : nullptr;
}

CellGrid WholeArray::gridOf(const Walk& walk, replay::ArrayKey buffer) {
  if (const replay::ImageShape* image = imageOf(walk, buffer)) return CellGrid::of(*image);
  const Array& array = *walk.replay()->map().arrayInRange(buffer.range);
  const uint64_t cells = std::clamp<uint64_t>(array.cellCount(), 1, UINT32_MAX);
  const bool hasRows = array.shape.size() > 1 && array.cellCount() != 0;
  const uint64_t columns = hasRows ? std::min(array.shape.back() * array.element.fields.size(), cells) : cells;
  return {static_cast<uint32_t>(columns), static_cast<uint32_t>(cells / columns), 0, columns};
}

void WholeArray::paint(const Canvas& canvas, const Walk& walk, replay::ArrayKey buffer, uint32_t step, Rect rect) {
  const replay::Replay& replay = *walk.replay();
  const Palette palette(replay, canvas.theme, Colouring::Block);
  rasters_.prepare(walk.version(), canvas.theme, palette.colouring);
  RasterStyle style = rasterStyleAt(replay, canvas.theme, step);
  // Whoever asks for a map draws the marks on it.
  style.freshFrom = UINT32_MAX;
  if (const replay::ImageShape* image = imageOf(walk, buffer)) {
    return rasters_.paintImage(canvas, replay, palette, buffer, *image, style, rect);
  }

  const auto [entry, added] = ranges_.try_emplace(buffer);
  if (added) entry->second = rangeOfValues(replay, buffer);
  setColourMap(style, entry->second);
  rasters_.paint(canvas, replay, palette, {buffer, gridOf(walk, buffer), style.shading}, style, rect, 1);
}

Rect WholeArray::rectOf(const Walk& walk, CellId cell, Rect rect) {
  const CellGrid grid = gridOf(walk, cell.array);
  const replay::ImageShape* image = imageOf(walk, cell.array);
  const int64_t place = std::clamp<int64_t>(image != nullptr ? image->pixelOf(cell.cell) : cell.cell, 0,
                                            int64_t{grid.columns} * grid.rows - 1);
  const int64_t row = place / grid.columns;
  const Point size{rect.width / real(grid.columns), rect.height / real(grid.rows)};
  return {rect.x + real(place % grid.columns) * size.x, rect.y + real(row) * size.y, size.x, size.y};
}

}  // namespace warpwalk::ui
