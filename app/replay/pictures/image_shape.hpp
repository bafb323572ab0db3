#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// How a buffer's cells make up an image.
struct ImageShape {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 1;  ///< 1 for grey, 3 for RGB and 4 for RGBA.
  bool planar = false;    ///< Each channel is a plane of its own. Otherwise a pixel's channels are neighbours.
  uint64_t rowCells = 0;  ///< The cells from one row to the next, which may include padding.
  double black = 0;       ///< The value that is shown as black.
  double white = 255;     ///< The value that is shown as white.
  /// Whether the fourth channel is alpha. If that is 0 everywhere, it is only padding.
  bool translucent = false;

  [[nodiscard]] uint64_t pixelCount() const { return uint64_t{width} * height; }
  /// The cells from one pixel to the next.
  [[nodiscard]] uint64_t pixelCells() const { return planar ? 1 : channels; }
  /// The cells from one of a pixel's channels to the next.
  [[nodiscard]] uint64_t channelCells() const { return planar ? rowCells * height : 1; }
  [[nodiscard]] int64_t cellOf(int64_t x, int64_t y, uint32_t channel = 0) const {
    return static_cast<int64_t>(y * rowCells + x * pixelCells() + channel * channelCells());
  }
  /// Returns the index, row by row, of a cell's pixel. The numbering goes on beyond both ends of the image.
  [[nodiscard]] int64_t pixelOf(int64_t cell) const;
  /// Describes it, as in "640 x 480 RGB".
  [[nodiscard]] std::string text() const;
};

/// The buffers that are images, by their indices.
using Images = std::map<uint32_t, ImageShape>;

/// Finds a launch's images from their types, shapes, values and accesses, and never from their names. docs/images.md
/// has the rules. It reads every value of an image that is not of bytes, so keep the result. It needs no steps.
Images imagesOf(const Replay& replay);

/// Returns the shape that a buffer would have as an image whatever its values are, or nothing if it has no rows.
std::optional<ImageShape> shapeAsImage(const Replay& replay, uint32_t buffer);

}  // namespace warpwalk::replay
