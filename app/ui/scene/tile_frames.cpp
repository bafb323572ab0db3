#include "ui/scene/tile_frames.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

struct BlockAtStep {
  uint32_t block = 0;
  uint32_t step = 0;
  auto operator<=>(const BlockAtStep&) const = default;
};

/// The bounding box of the cells of a matrix that one block reads in one step.
struct ReadBounds {
  uint32_t top = kNone;
  uint32_t bottom = 0;
  uint32_t left = kNone;
  uint32_t right = 0;
  uint64_t distinctCells = 0;
  int64_t latestCell = -1;

  /// Cells must be added in ascending order.
  void add(int64_t cell, uint32_t row, uint32_t column) {
    top = std::min(top, row);
    bottom = row;
    left = std::min(left, column);
    right = std::max(right, column);
    if (cell != latestCell) ++distinctCells;
    latestCell = cell;
  }

  /// Whether every cell in the box was read.
  [[nodiscard]] bool isSolid() const { return distinctCells == uint64_t{bottom - top + 1} * (right - left + 1); }
};

/// Whether the next store after a step comes before any barrier, and goes to shared memory.
bool fillsSharedMemory(const replay::Replay& replay, uint32_t readStep) {
  for (uint32_t step = readStep + 1; step < replay.timeline().lastStep(); ++step) {
    const SiteKind kind = replay.siteOf(step)->kind;
    if (kind == SiteKind::Barrier) return false;
    if (kind != SiteKind::Store) continue;
    const Event& store = replay.eventOf(replay.timeline().piecesOf(step)[0]);
    return spaceOf(replay.record().log.wordsOf(store)[kAddressColumn]) == Space::Shared;
  }
  return false;
}

Rect rectBetween(Rect from, Rect to, float progress) {
  return {std::lerp(from.x, to.x, progress), std::lerp(from.y, to.y, progress),
          std::lerp(from.width, to.width, progress), std::lerp(from.height, to.height, progress)};
}

}  // namespace

TileFrames::TileFrames(const replay::Replay& replay, const SceneLayout& layout) {
  if (replay.launch().block.rank() != 2 || layout.block.shared.empty()) return;
  for (const ArrayBox& box : layout.arrays) {
    if (box.shows == ArrayBox::Shows::Now && box.array->shape.size() == 2) addTilesOf(replay, box);
  }
}

void TileFrames::addTilesOf(const replay::Replay& replay, const ArrayBox& matrix) {
  const Lattice& cells = matrix.cells;
  std::map<BlockAtStep, ReadBounds> reads;
  for (const replay::Touch& touch : replay.memory().touchesOf(matrix.key)) {
    const uint32_t slot = matrix.slotOf(touch.cell);
    if (touch.kind != AccessKind::Read || matrix.isGhost(slot)) continue;
    reads[{touch.thread.block, touch.step}].add(touch.cell, slot / cells.columns, slot % cells.columns);
  }

  for (const auto& [read, bounds] : reads) {
    if (!bounds.isSolid() || !fillsSharedMemory(replay, read.step)) continue;
    const Rect first = cells.boxOf(cells.slotOf(0, bounds.left, bounds.top));
    const Rect last = cells.boxOf(cells.slotOf(0, bounds.right, bounds.bottom));
    const Rect tile{first.x, first.y, last.right() - first.x, last.bottom() - first.y};
    tiles_[{matrix.key.range, read.block}][read.step] = tile;
  }
}

std::vector<TileFrames::Frame> TileFrames::at(uint32_t step, float progress) const {
  std::vector<Frame> frames;
  for (const auto& [reader, tiles] : tiles_) {
    const auto next = tiles.upper_bound(step);
    if (next == tiles.begin()) continue;

    const auto latest = std::prev(next);
    const bool slides = latest->first == step && latest != tiles.begin();
    const Rect from = slides ? std::prev(latest)->second : latest->second;
    frames.push_back({reader.block, rectBetween(from, latest->second, progress)});
  }
  return frames;
}

}  // namespace warpwalk::ui
