#pragma once

#include "export/image.hpp"

namespace warpwalk::exporting {

/// The index of a pixel that is the same as in the previous frame.
inline constexpr uint8_t kUnchanged = 255;

/// An image whose pixels are indices into a palette.
struct IndexedImage {
  std::vector<uint32_t> palette;  ///< At most 255 colours, so that kUnchanged is never one's index.
  Bytes indices;
};

/// Reduces an image to a palette. If `before` is not null, pixels that are the same there get the index kUnchanged.
IndexedImage indexed(const Image& image, const Image* before);

}  // namespace warpwalk::exporting
