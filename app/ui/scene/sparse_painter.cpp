#include "ui/scene/sparse_painter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ui/scene/array_rasters.hpp"

namespace warpwalk::ui {
namespace {

constexpr Point kLargestEntry{76, 48};
constexpr float kRowLabelWidth = 58;
constexpr float kOffsetsWidth = 112;
constexpr float kResultWidth = 76;
constexpr float kGatheredHeight = 30;
constexpr float kColumnLabelHeight = 20;
/// Below this height or width, entries are drawn as a raster.
constexpr float kLeastDrawnEntry = 6;

/// Where the rows and columns of the matrix lie on the screen, and which of them are in view.
struct SparseGrid {
  Rect all;
  Point pitch;
  uint32_t firstColumn = 0;
  uint32_t endColumn = 0;
  uint32_t firstRow = 0;
  uint32_t endRow = 0;

  SparseGrid(const replay::SparseMatrix& matrix, Rect viewport, Rect whole)
      : all(whole), pitch{whole.width / real(matrix.columnCount), whole.height / real(matrix.rowCount())} {
    const auto indexAt = [](float offset, float side, uint32_t count) {
      return static_cast<uint32_t>(std::clamp<double>(offset / side, 0, count - 1));
    };
    firstColumn = indexAt(viewport.x - all.x, pitch.x, matrix.columnCount);
    endColumn = indexAt(viewport.right() - all.x, pitch.x, matrix.columnCount) + 1;
    firstRow = indexAt(viewport.y - all.y, pitch.y, matrix.rowCount());
    endRow = indexAt(viewport.bottom() - all.y, pitch.y, matrix.rowCount()) + 1;
  }

  [[nodiscard]] Rect at(uint32_t column, uint32_t row) const {
    return {all.x + real(column) * pitch.x, all.y + real(row) * pitch.y, pitch.x, pitch.y};
  }
};

/// Returns the power of ten, or the double or the fivefold of one, at whose multiples labels are far enough apart.
uint32_t labelStepFor(float pitch, float least) {
  for (uint32_t power = 1;; power *= 10) {
    for (const uint32_t step : {power, 2 * power, 5 * power}) {
      if (real(step) * pitch >= least || power >= 100'000'000) return step;
    }
  }
}

void paintSparseBox(const SparseScene& scene, Rect rect, const replay::Touch* touch, const std::string& text) {
  const float gap = std::min(rect.width, rect.height) >= kLeastMarkedHeight ? 1 : 0;
  scene.canvas.fill(rect.inset(gap), scene.colourOf(touch), gap * kChipRadius);
  if (rect.height < kLeastNumberedHeight) return;
  const TextStyle style{Face::Code, std::min(rect.height - 1, kFigureText), scene.inkOn(touch), Align::Centre,
                        TextRole::CellValue};
  scene.canvas.textIfFits(rect.inset(2, 0), text, style, kShrunkDigits);
}

/// Draws a row's entries. Several in one column add up, and share a box.
void paintEntriesOfRow(const SparseScene& scene, const SparseGrid& grid, uint32_t row) {
  struct Box {
    const replay::Touch* touch = nullptr;
    std::string text;
  };
  const replay::SparseMatrix& matrix = scene.matrix;
  std::map<uint32_t, Box> boxes;
  for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
    const uint32_t column = matrix.columnOf[entry];
    if (column < grid.firstColumn || column >= grid.endColumn) continue;
    Box& box = boxes[column];
    const replay::Touch* touch = scene.latestTouchOfEntry(entry);
    if (touch != nullptr && (box.touch == nullptr || touch->step > box.touch->step)) box.touch = touch;
    if (matrix.values && grid.pitch.y >= kLeastNumberedHeight) {
      box.text += (box.text.empty() ? "" : "+") + scene.textOf({*matrix.values, entry});
    }
  }
  for (const auto& [column, box] : boxes) paintSparseBox(scene, grid.at(column, row), box.touch, box.text);
}

void paintEntries(const SparseScene& scene, const SparseGrid& grid, Rect viewport) {
  const Canvas& canvas = scene.canvas;
  for (uint32_t column = grid.firstColumn + 1; column < grid.endColumn; ++column) {
    canvas.fill({grid.at(column, 0).x - 0.5F, viewport.y, 1, viewport.height}, canvas.theme.panel);
  }
  for (uint32_t row = grid.firstRow; row < grid.endRow; ++row) {
    if (row > 0) canvas.fill({viewport.x, grid.at(0, row).y - 0.5F, viewport.width, 1}, canvas.theme.panel);
    paintEntriesOfRow(scene, grid, row);
  }
}

/// Draws the columns' numbers, and above them the gathered vector if each column has one value.
void paintColumnHeads(const SparseScene& scene, const SparseGrid& grid, Rect strip) {
  const Canvas& canvas = scene.canvas;
  const replay::SparseMatrix& matrix = scene.matrix;
  const Rect vector = strip.takeTop(kGatheredHeight);
  const TextStyle style{Face::Code, kCaptionText, canvas.theme.faint, Align::Centre};
  const float labelWidth = canvas.widthOf(fmt::to_string(grid.endColumn), style) + 6;
  const uint32_t step = labelStepFor(grid.pitch.x, labelWidth);
  for (uint64_t column = alignUp(grid.firstColumn, step); column < grid.endColumn; column += step) {
    const float middle = grid.at(static_cast<uint32_t>(column), 0).centre().x;
    if (middle < strip.x || middle > strip.right()) continue;
    canvas.text({middle - labelWidth / 2, strip.y, labelWidth, strip.height}, fmt::to_string(column), style);
  }

  if (matrix.gatheredCells != 1 || grid.pitch.x < kLeastDrawnEntry) return;
  canvas.text({vector.right() + kItemGap, vector.y, kResultWidth, vector.height}, scene.nameOf(matrix.gathered),
              {Face::BoldCode, kBodyText, canvas.theme.text}, kShrunkText);
  canvas.clipped(vector, [&] {
    for (uint32_t column = grid.firstColumn; column < grid.endColumn; ++column) {
      const CellId cell{matrix.gathered, column};
      paintSparseBox(scene, {grid.at(column, 0).x, vector.y, grid.pitch.x, vector.height}, scene.latestTouch(cell),
                     scene.textOf(cell));
    }
  });
}

/// Draws each row's number and the range of its entries to the left of the viewport, and its result to the right.
void paintRowHeads(const SparseScene& scene, const SparseGrid& grid, Rect viewport) {
  const Canvas& canvas = scene.canvas;
  const replay::SparseMatrix& matrix = scene.matrix;
  const Rect offsets{viewport.x - kOffsetsWidth - kItemGap, viewport.y, kOffsetsWidth, viewport.height};
  const Rect results{viewport.right() + kItemGap, viewport.y, kResultWidth, viewport.height};
  const bool hasBoxes = grid.pitch.y >= kLeastNumberedHeight;

  const TextStyle style{Face::Code, kCaptionText, canvas.theme.faint, Align::Right};
  const uint32_t step = labelStepFor(grid.pitch.y, kCaptionText + 1);
  const float labelRight = (hasBoxes ? offsets.x : viewport.x) - kControlGap;
  for (uint64_t row = alignUp(grid.firstRow, step); row < grid.endRow; row += step) {
    const float middle = grid.at(0, static_cast<uint32_t>(row)).centre().y;
    if (middle < viewport.y || middle > viewport.bottom()) continue;
    canvas.text({labelRight - kRowLabelWidth, middle - 8, kRowLabelWidth, 16}, fmt::to_string(row), style,
                kShrunkDigits);
  }
  if (!hasBoxes) return;

  const auto paintColumn = [&](Rect column, replay::ArrayKey key, const auto& textOfRow) {
    canvas.text({column.x, column.y - kColumnLabelHeight, column.width, kColumnLabelHeight}, scene.nameOf(key),
                {Face::BoldCode, kBodyText, canvas.theme.text, Align::Centre}, kShrunkText);
    canvas.clipped(column, [&] {
      for (uint32_t row = grid.firstRow; row < grid.endRow; ++row) {
        paintSparseBox(scene, {column.x, grid.at(0, row).y, column.width, grid.pitch.y}, scene.latestTouch({key, row}),
                       textOfRow(row));
      }
    });
  };
  paintColumn(offsets, matrix.offsets,
              [&](uint32_t row) { return fmt::format("[{}, {})", matrix.starts[row], matrix.starts[row + 1]); });
  if (matrix.result) {
    paintColumn(results, *matrix.result, [&](uint32_t row) { return scene.textOf({*matrix.result, row}); });
  }
}

/// Makes a raster of a part of the matrix, in which a square shows the latest read of its entries' columns.
Raster densityOf(const SparseScene& scene, const RasterTile& tile) {
  const replay::SparseMatrix& matrix = scene.matrix;
  const Moments moments(scene.replay);
  Raster raster{divideRoundingUp(tile.endColumn - tile.firstColumn, tile.binColumns),
                divideRoundingUp(tile.endRow - tile.firstRow, tile.binRows)};

  const std::span<const replay::Touch> touches = scene.replay.memory().touchesOf(matrix.columns);
  auto touch = touches.begin();
  for (uint32_t row = tile.firstRow; row < tile.endRow; row += tile.binRows) {
    std::vector<std::map<uint32_t, SquareState>> band(raster.columns);
    for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[std::min(row + tile.binRows, tile.endRow)];
         ++entry) {
      const uint32_t column = matrix.columnOf[entry];
      if (column < tile.firstColumn || column >= tile.endColumn) continue;
      auto& states = band[(column - tile.firstColumn) / tile.binColumns];
      states.try_emplace(0, SquareState{.flags = SquareState::kCoverage});

      for (; touch != touches.end() && touch->cell <= entry; ++touch) {
        if (touch->cell != entry) continue;
        const uint32_t moment = moments.of(touch->step);
        states[moment] = {moment, 0, scene.canvas.theme.ofBlock(touch->thread.block),
                          SquareState::kCoverage | SquareState::kAccessed};
      }
    }

    for (const auto& states : band) {
      raster.starts.push_back(size32(raster.states));
      if (states.empty()) raster.states.push_back({.flags = SquareState::kAbsent});
      for (const auto& [moment, state] : states) raster.states.push_back(state);
    }
  }
  raster.starts.push_back(size32(raster.states));
  return raster;
}

}  // namespace

const replay::Touch* SparseScene::latestTouch(CellId cell) const {
  const auto touches = replay.memory().cellAt(cell.array, cell.cell, step).touches;
  return touches.empty() ? nullptr : &touches.back();
}

const replay::Touch* SparseScene::latestTouchOfEntry(uint32_t entry) const {
  const replay::Touch* ofColumn = latestTouch({matrix.columns, entry});
  const replay::Touch* ofValue = matrix.values ? latestTouch({*matrix.values, entry}) : nullptr;
  return ofColumn == nullptr || (ofValue != nullptr && ofValue->step > ofColumn->step) ? ofValue : ofColumn;
}

Colour SparseScene::colourOf(const replay::Touch* touch) const {
  if (touch == nullptr) return canvas.theme.controlHover;
  return mix(canvas.theme.well, canvas.theme.ofBlock(touch->thread.block), touch->step == step ? 1 : 0.4F);
}

Colour SparseScene::inkOn(const replay::Touch* touch) const {
  return touch != nullptr && touch->step == step ? canvas.theme.ink : canvas.theme.text;
}

std::string SparseScene::textOf(CellId cell) const {
  const std::optional<Value> value = replay.memory().cellAt(cell.array, cell.cell, step).value;
  return value ? value->roundedText(3) : "?";
}

Rect SparseMatrixPainter::viewportIn(Rect room, const replay::SparseMatrix& matrix) {
  room.takeLeft(kRowLabelWidth + kControlGap + kOffsetsWidth, kItemGap);
  room.takeRight(kResultWidth, kItemGap);
  room.takeTop(kGatheredHeight + kColumnLabelHeight);

  // A large matrix has square entries. A small one has wider ones, for their numbers.
  Point pitch{std::min(room.width / real(matrix.columnCount), kLargestEntry.x),
              std::min(room.height / real(matrix.rowCount()), kLargestEntry.y)};
  const bool isNearlySquare = std::max(pitch.x, pitch.y) < 4 * std::min(pitch.x, pitch.y);
  if (pitch.y < kLeastNumberedHeight && isNearlySquare) pitch.x = pitch.y = std::min(pitch.x, pitch.y);
  const Point size{pitch.x * real(matrix.columnCount), pitch.y * real(matrix.rowCount())};
  return {room.centre().x - size.x / 2, room.y + (room.height - size.y) / 3, size.x, size.y};
}

void SparseMatrixPainter::paintDensity(const SparseScene& scene, Rect viewport, Rect all) {
  const SparseGrid grid(scene.matrix, viewport, all);
  const auto binFor = [](float pitch) {
    return std::bit_ceil(static_cast<uint32_t>(std::clamp(2 / pitch, 1.0F, 1e7F)));
  };

  // The tile reaches beyond the view, so that a short drag needs no new one.
  constexpr uint32_t kSquares = 64;
  RasterTile tile{binFor(grid.pitch.x), binFor(grid.pitch.y)};
  const uint32_t across = tile.binColumns * kSquares;
  const uint32_t down = tile.binRows * kSquares;
  tile.firstColumn = grid.firstColumn / across * across;
  tile.endColumn = std::min(alignUp(grid.endColumn, across), scene.matrix.columnCount);
  tile.firstRow = grid.firstRow / down * down;
  tile.endRow = std::min(alignUp(grid.endRow, down), scene.matrix.rowCount());
  if (!raster_ || tile != tile_) raster_ = std::make_shared<const Raster>(densityOf(scene, tile));
  tile_ = tile;

  RasterStyle style = rasterStyleAt(scene.replay, scene.canvas.theme, scene.step);
  style.earlierTint = 0.6F;
  style.untouched = scene.canvas.theme.faint;
  const Point corner = grid.at(tile.firstColumn, tile.firstRow).corner();
  const Point size = grid.at(tile.endColumn, tile.endRow).corner() - corner;
  scene.canvas.surface().raster({corner.x, corner.y, size.x, size.y}, raster_, style);
}

void SparseMatrixPainter::paint(const SparseScene& scene, Rect viewport, Rect all) {
  const Canvas& canvas = scene.canvas;
  const SparseGrid grid(scene.matrix, viewport, all);
  canvas.fill(viewport, canvas.theme.well);
  canvas.clipped(viewport, [&] {
    if (std::min(grid.pitch.x, grid.pitch.y) < kLeastDrawnEntry) {
      paintDensity(scene, viewport, all);
    } else {
      paintEntries(scene, grid, viewport);
    }
    if (!scene.row) return;
    const Rect row{viewport.x, grid.at(0, *scene.row).y, viewport.width, grid.pitch.y};
    canvas.outline(row.atLeast(4), canvas.theme.text, kChipRadius, 2);
  });

  constexpr float kHeads = kGatheredHeight + kColumnLabelHeight;
  paintColumnHeads(scene, grid, {viewport.x, viewport.y - kHeads, viewport.width, kHeads});
  paintRowHeads(scene, grid, viewport);
}

}  // namespace warpwalk::ui
