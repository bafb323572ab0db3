#pragma once

#include "ui/scene/raster_builder.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// Draws arrays as rasters, and keeps those from frame to frame. A raster is made for each tile that comes into view,
/// at each power of two of the magnification. It holds all steps, so a seek makes none.
class ArrayRasters {
 public:
  /// Call before drawing, with Walk::version. It forgets the rasters if the replay or the colours have changed.
  void prepare(uint64_t version, const Theme& theme, Colouring colouring);

  /// Stretches the subject's whole grid over `rect`. Places are merged until a square has `leastSquare` units a side.
  void paint(const Canvas& canvas, const replay::Replay& replay, const Palette& palette, const RasterSubject& subject,
             const RasterStyle& style, Rect rect, float leastSquare);
  /// Draws an image at the style's moment, with hatching where it has no values.
  void paintImage(const Canvas& canvas, const replay::Replay& replay, const Palette& palette, replay::ArrayKey buffer,
                  const replay::ImageShape& image, RasterStyle style, Rect rect);

  /// Returns `stepOfUnkeptWrites`.
  uint32_t unkeptStepOf(const replay::Replay& replay, replay::ArrayKey buffer);
  /// Returns the value that a picture of values shows in a cell after a step.
  std::optional<Value> shownValue(const replay::Replay& replay, CellId cell, uint32_t step);

  /// The cells outside an array that were accessed.
  struct Stray {
    int64_t cell = 0;
    uint32_t step = 0;  ///< The step of its first access.
  };
  /// Returns an array's strays, ascending. Of those that lie far outside, only the earliest on each side is listed.
  const std::vector<Stray>& straysOf(const replay::Replay& replay, replay::ArrayKey array, int64_t reach);

 private:
  struct Entry {
    std::shared_ptr<const Raster> raster;
    uint64_t lastUse = 0;
  };

  /// If the rasters take much memory, this forgets those that were not drawn lately.
  void trim();

  uint64_t version_ = 0;
  Colour panel_ = 0;  ///< It tells the themes apart.
  Colouring colouring_ = Colouring::Block;

  uint64_t paintings_ = 0;  ///< Counts the calls of `paint`.
  size_t stateCount_ = 0;   ///< The states of all the rasters.
  std::map<std::pair<RasterSubject, RasterTile>, Entry> rasters_;
  std::map<replay::ArrayKey, uint32_t> unkeptSteps_;
  std::map<std::pair<replay::ArrayKey, int64_t>, std::vector<Stray>> strays_;
};

/// Returns the style of a picture of accesses at a step. `progress` is how far through the step its blocks have come.
RasterStyle rasterStyleAt(const replay::Replay& replay, const Theme& theme, uint32_t step, float progress = 1);

/// Draws the hatching that stands for pixels which have no value.
void paintHatching(const Canvas& canvas, Rect rect);

}  // namespace warpwalk::ui
