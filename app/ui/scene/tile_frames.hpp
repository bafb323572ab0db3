#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_layout.hpp"

namespace warpwalk::ui {

/// Finds the tiles of a tiled algorithm: the rectangles of a matrix that each block copies into shared memory, one
/// after another. The picture draws a frame around each block's current tile.
class TileFrames {
 public:
  struct Frame {
    uint32_t block = 0;
    Rect rect;  ///< In the layout's coordinates.
  };

  TileFrames(const replay::Replay& replay, const SceneLayout& layout);

  /// Returns each block's latest tile of each matrix. A tile that is read in this step has slid `progress` of the way
  /// from the one before.
  [[nodiscard]] std::vector<Frame> at(uint32_t step, float progress) const;

 private:
  /// One block's reading of one matrix.
  struct Reader {
    uint32_t range = 0;  ///< The matrix's address range.
    uint32_t block = 0;
    auto operator<=>(const Reader&) const = default;
  };

  void addTilesOf(const replay::Replay& replay, const ArrayBox& matrix);

  std::map<Reader, std::map<uint32_t, Rect>> tiles_;  ///< Each reader's tiles, by the step that reads them.
};

}  // namespace warpwalk::ui
