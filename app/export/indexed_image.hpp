#pragma once

#include "export/image.hpp"

namespace warpwalk::exporting {

inline constexpr uint8_t kUnchanged = 255;

struct IndexedImage {
  std::vector<uint32_t> palette;  ///< With no entry for kUnchanged.
  Bytes indices;
};

/// Pixels that `before` has too are kUnchanged. It may be null.
IndexedImage indexed(const Image& image, const Image* before);

}  // namespace warpwalk::exporting
