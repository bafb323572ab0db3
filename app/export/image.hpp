#pragma once

#include <string>

#include "base/basics.hpp"

namespace warpwalk::exporting {

struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint32_t> pixels;  ///< Row by row from the top. Each has the bytes red, green, blue and 255.
};

/// Returns the bytes of a PNG file with the image's exact colours.
std::string pngOf(const Image& image);
/// Does the same in a third of the bytes, with at most 255 colours.
std::string smallPngOf(const Image& image);
/// Keeps the exact colours of an image whose pixels have an alpha in place of the 255.
std::string translucentPngOf(const Image& image);

}  // namespace warpwalk::exporting
