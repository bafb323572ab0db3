#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpwalk::test {

/// A picture that was read back from an export.
struct Pixels {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint32_t> colours;  ///< Each as 0xRRGGBB.

  static Pixels ofPng(const std::string& bytes);

  /// The share of the pixels that are within a few levels of a colour.
  [[nodiscard]] double shareNear(uint32_t colour) const;
  /// The share of the pixels that differ much from their left neighbours, as at the edges of letters and cells.
  [[nodiscard]] double shareOfEdges() const;
  /// The share of the pixels that are more than a few levels from those of another picture of the same size.
  [[nodiscard]] double shareThatDiffersFrom(const Pixels& other) const;
};

}  // namespace warpwalk::test
