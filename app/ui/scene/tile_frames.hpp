#pragma once

#include "replay/replay.hpp"
#include "ui/scene/scene_layout.hpp"

namespace warpwalk::ui {

/// The rectangles of a matrix that each block reads, one after another, on their way into shared memory.
class TileFrames {
 public:
  struct Frame {
    uint32_t block = 0;
    Rect rect;  ///< In the layout.
  };

  TileFrames(const replay::Replay& replay, const SceneLayout& layout);

  /// Each block's latest tiles. One that is read in this step has come `progress` of the way from the one before.
  [[nodiscard]] std::vector<Frame> at(uint32_t step, float progress) const;

 private:
  /// By array and block, then by step.
  std::map<std::pair<uint32_t, uint32_t>, std::map<uint32_t, Rect>> tiles_;
};

}  // namespace warpwalk::ui
