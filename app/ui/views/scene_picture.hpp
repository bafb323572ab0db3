#pragma once

#include "ui/scene/scene_painters.hpp"
#include "ui/scene/tile_frames.hpp"
#include "ui/state/target.hpp"
#include "ui/views/frame.hpp"
#include "ui/views/guide_link.hpp"

namespace warpwalk::ui {

/// The zoomable picture of one launch's threads and arrays. It keeps its layout from frame to frame.
class ScenePicture {
 public:
  /// `instance` tells apart pictures that stand side by side.
  ScenePicture(const Target& target, const GuideLink& guide, int instance = 0)
      : target_(target), guide_(guide), instance_(instance) {}

  void draw(Frame& frame, Rect room);
  /// Returns the colours of the latest `draw`, for a legend.
  [[nodiscard]] const Palette& palette() const { return *palette_; }

  /// Returns where a block was on the screen in the latest `draw`.
  [[nodiscard]] Rect rectOfBlock(uint32_t block) const { return camera.lens()(layout_->blocks.boxOf(block)); }

  /// Returns the block that the pointer was over in the latest `draw`, if any.
  [[nodiscard]] std::optional<uint32_t> pointedBlock() const { return pointedBlock_; }

  Camera camera;

 private:
  [[nodiscard]] SceneLayout::Detail wantedDetail() const;
  /// Works out again whatever depends on something that has changed since the previous frame.
  void prepare(const Frame& frame, Rect room);
  /// Moves the camera to a finding or a selection that the user has just gone to.
  void aimCamera(const Walk& walk, Rect room);
  void paint(const Scene& scene) const;
  void paintTileFrames(const Scene& scene) const;
  /// Describes the thread or cell under the pointer, and selects it on a click.
  void followPointer(Frame& frame, const PicturePointer& pointer);

  const Target& target_;
  const GuideLink& guide_;
  int instance_;

  replay::Images images_;
  std::optional<SceneLayout> layout_;
  std::optional<Palette> palette_;
  std::optional<replay::Activities> activities_;
  std::optional<TileFrames> tiles_;
  CellLooks looks_;
  ArrayRasters rasters_;
  std::optional<uint32_t> pointedBlock_;

  // What those were worked out for.
  uint64_t version_ = 0;
  Point size_;
  SceneLayout::Detail detail_ = {};
  std::set<std::string> hidden_;
  uint32_t step_ = 0;

  // The walk's counts when the camera was last aimed.
  uint32_t revealRequests_ = 0;
  uint32_t findingVisits_ = 0;
};

}  // namespace warpwalk::ui
