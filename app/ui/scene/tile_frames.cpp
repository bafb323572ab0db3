#include "ui/scene/tile_frames.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

struct Extent {
  uint32_t top = kNone;
  uint32_t bottom = 0;
  uint32_t left = kNone;
  uint32_t right = 0;
  uint64_t cells = 0;
  int64_t latest = -1;
};

/// Whether the next write after a step goes to shared memory.
bool fillsSharedMemory(const replay::Replay& replay, uint32_t step) {
  for (++step; step < replay.timeline().lastStep() && replay.siteOf(step)->kind != SiteKind::Barrier; ++step) {
    if (replay.siteOf(step)->kind != SiteKind::Store) continue;
    return spaceOf(*replay.record().log.wordsOf(replay.eventOf(replay.timeline().piecesOf(step)[0]))) == Space::Shared;
  }
  return false;
}

}  // namespace

TileFrames::TileFrames(const replay::Replay& replay, const SceneLayout& layout) {
  const auto isMatrix = [](const ArrayBox& box) { return box.array->shape.size() == 2; };
  if (replay.launch().block.rank() != 2 || layout.block.shared.empty()) return;
  for (const ArrayBox& box : layout.arrays) {
    if (box.shows != ArrayBox::Shows::Now || !isMatrix(box)) continue;
    std::map<std::pair<uint32_t, uint32_t>, Extent> extents;
    for (const replay::Touch& touch : replay.memory().touchesOf(box.key)) {
      const uint32_t slot = box.slotOf(touch.cell);
      if (touch.kind != AccessKind::Read || box.isGhost(slot)) continue;
      Extent& extent = extents[{touch.thread.block, touch.step}];
      const uint32_t row = slot / box.cells.columns;
      const uint32_t column = slot % box.cells.columns;
      extent = {std::min(extent.top, row),
                row,
                std::min(extent.left, column),
                std::max(extent.right, column),
                extent.cells + (extent.latest != touch.cell ? 1 : 0),
                touch.cell};
    }
    for (const auto& [key, extent] : extents) {
      const bool solid = extent.cells == uint64_t{extent.bottom - extent.top + 1} * (extent.right - extent.left + 1);
      if (!solid || !fillsSharedMemory(replay, key.second)) continue;
      const Rect first = box.cells.boxOf(box.cells.slotOf(0, extent.left, extent.top));
      const Rect last = box.cells.boxOf(box.cells.slotOf(0, extent.right, extent.bottom));
      tiles_[{box.key.range, key.first}][key.second] = {first.x, first.y, last.right() - first.x,
                                                        last.bottom() - first.y};
    }
  }
}

std::vector<TileFrames::Frame> TileFrames::at(uint32_t step, float progress) const {
  std::vector<Frame> frames;
  for (const auto& [key, tiles] : tiles_) {
    auto tile = tiles.upper_bound(step);
    if (tile == tiles.begin()) continue;
    const Rect to = (--tile)->second;
    const Rect from = tile->first == step && tile != tiles.begin() ? std::prev(tile)->second : to;
    frames.push_back({key.second,
                      {std::lerp(from.x, to.x, progress), std::lerp(from.y, to.y, progress),
                       std::lerp(from.width, to.width, progress), std::lerp(from.height, to.height, progress)}});
  }
  return frames;
}

}  // namespace warpwalk::ui
