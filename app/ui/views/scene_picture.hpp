#pragma once

#include "ui/scene/scene_painters.hpp"
#include "ui/scene/tile_frames.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The zoomable picture of one launch's threads and arrays. It keeps its layout from frame to frame.
class ScenePicture {
 public:
  /// `instance` tells apart pictures that stand side by side.
  explicit ScenePicture(int instance = 0) : instance_(instance) {}

  void draw(Frame& frame, Rect room);
  /// The colours of the latest `draw`, for a legend.
  [[nodiscard]] const Palette& palette() const { return *palette_; }

  Camera camera;

 private:
  void prepare(Frame& frame, Rect room);
  void paint(const Scene& scene, const Session& session) const;
  void paintTileFrames(const Scene& scene) const;
  void followPointer(Frame& frame, const PicturePointer& pointer) const;

  int instance_;
  std::optional<SceneLayout> layout_;
  std::optional<Palette> palette_;
  std::optional<replay::Activities> activities_;
  std::optional<TileFrames> tiles_;
  CellLooks looks_;
  uint64_t version_ = 0;
  Point room_;
  SceneLayout::Detail detail_ = {};
  uint32_t step_ = 0;
  uint32_t revealRequests_ = 0;
  uint32_t findingVisits_ = 0;
};

}  // namespace warpwalk::ui
