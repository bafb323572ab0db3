#pragma once

#include <optional>
#include <vector>

#include "replay/replay.hpp"
#include "ui/scene_boxes.hpp"

namespace warpwalk::ui {

/// Where everything in the picture goes: inputs above, blocks in the middle, outputs below, as large as fits.
struct SceneLayout {
  /// `simple` leaves out the copy of the final results.
  SceneLayout(const replay::Replay& replay, Point room, bool simple);

  std::vector<ArrayBox> arrays;
  std::vector<BlockBox> blocks;
  std::optional<Rect> total;
  std::optional<Rect> blockNote;  ///< For saying that some blocks, or all, are not drawn.
  Point size;                     ///< More than the room only if nothing smaller could be read.

  [[nodiscard]] const ArrayBox* boxOf(replay::ArrayKey key) const;
  [[nodiscard]] const BlockBox* boxOf(uint32_t block) const;
};

}  // namespace warpwalk::ui
