#pragma once

#include <optional>
#include <vector>

#include "replay/replay.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {

/// Where everything in the picture goes: inputs above, blocks in the middle, outputs below, as large as fits. Every
/// cell and every thread has its place, however small.
struct SceneLayout {
  /// `Simple` leaves out the copy of the final results, and `NoResults` all that tells what the launch will do.
  enum class Detail : uint8_t { Full, Simple, NoResults };

  SceneLayout(const replay::Replay& replay, Point room, Detail detail);

  std::vector<ArrayBox> arrays;
  Lattice blocks;
  BlockBox block;
  std::optional<Rect> total;
  std::optional<Rect> blockNote;  ///< For saying that no block runs, or that not all were kept.

  /// From a block's own corner to the picture.
  [[nodiscard]] Lens lensOf(uint32_t index) const { return {.offset = blocks.boxOf(index).corner()}; }
  [[nodiscard]] Rect rectOf(ThreadId thread) const { return lensOf(thread.block)(block.threads.boxOf(thread.thread)); }
  /// Nothing for a cell of an array that is not drawn.
  [[nodiscard]] std::optional<Rect> rectOf(replay::CellId cell) const;
  /// Of the smallest cell or thread.
  [[nodiscard]] float smallestSide() const;
};

}  // namespace warpwalk::ui
