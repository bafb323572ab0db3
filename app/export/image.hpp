#pragma once

#include <string>

#include "base/basics.hpp"

namespace warpwalk::exporting {

struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint32_t> pixels;  ///< From the top, each as the bytes red, green, blue and 255.
};

/// The bytes of its file. The second is smaller, with at most 255 colours.
std::string pngOf(const Image& image);
std::string smallPngOf(const Image& image);

}  // namespace warpwalk::exporting
