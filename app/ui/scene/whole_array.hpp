#pragma once

#include "replay/pictures/cell_numbers.hpp"
#include "ui/scene/array_rasters.hpp"

namespace warpwalk::ui {

/// Paints whole buffers of the walk's launch into any rectangle: an image as itself, and any other buffer as a colour
/// map of its values. Keep one from frame to frame. It serves any number of buffers, and follows the walk by itself.
class WholeArray {
 public:
  /// Returns the launch's images. A launch that has some is best shown whole, where they are large.
  const replay::Images& images(const Walk& walk);
  /// Returns a buffer's width, height and channels, or null if it is no image.
  const replay::ImageShape* imageOf(const Walk& walk, replay::ArrayKey buffer);

  /// Returns the columns and rows in which a buffer is painted: an image's pixels, a matrix's cells with any further
  /// slices below, or one row.
  CellGrid gridOf(const Walk& walk, replay::ArrayKey buffer);
  /// Stretches the buffer, as it is after a step, over all of `rect`.
  void paint(const Canvas& canvas, const Walk& walk, replay::ArrayKey buffer, uint32_t step, Rect rect);
  /// Returns where `paint` puts a cell.
  Rect rectOf(const Walk& walk, CellId cell, Rect rect);

 private:
  void follow(const Walk& walk);

  std::optional<uint64_t> version_;
  replay::Images images_;
  std::map<replay::ArrayKey, replay::NumberRange> ranges_;  ///< Of each buffer's values before and after the launch.
  ArrayRasters rasters_;
};

}  // namespace warpwalk::ui
