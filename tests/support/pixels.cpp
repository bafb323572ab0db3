#include "support/pixels.hpp"

#include <png.h>

#include <algorithm>
#include <cstdlib>

#include "base/basics.hpp"
#include "base/error.hpp"

namespace warpwalk::test {
namespace {

/// Colours that are at most this many levels apart count as the same.
constexpr int kSameColourLevels = 10;
/// Neighbours that are more than this many levels apart make an edge.
constexpr int kEdgeLevels = 30;

/// How far apart two colours are, in the channel in which they differ most.
int levelsBetween(uint32_t a, uint32_t b) {
  int most = 0;
  for (const int shift : {0, 8, 16}) {
    most = std::max(most, std::abs(static_cast<int>(a >> shift & 255) - static_cast<int>(b >> shift & 255)));
  }
  return most;
}

}  // namespace

Pixels Pixels::ofPng(const std::string& bytes) {
  png_image png{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) fail("no PNG: {}", png.message);
  png.format = PNG_FORMAT_BGRA;
  Pixels pixels{png.width, png.height, std::vector<uint32_t>(size_t{png.width} * png.height)};
  if (png_image_finish_read(&png, nullptr, pixels.colours.data(), 0, nullptr) == 0) fail("no PNG: {}", png.message);
  for (uint32_t& colour : pixels.colours) colour &= 0xffffff;
  return pixels;
}

double Pixels::shareNear(uint32_t colour) const {
  return shareOf(
      std::ranges::count_if(colours, [&](uint32_t each) { return levelsBetween(each, colour) <= kSameColourLevels; }),
      colours.size());
}

double Pixels::shareOfEdges() const {
  size_t edges = 0;
  for (size_t i = 1; i < colours.size(); ++i) edges += levelsBetween(colours[i - 1], colours[i]) > kEdgeLevels ? 1 : 0;
  return shareOf(edges, colours.size());
}

double Pixels::shareThatDiffersFrom(const Pixels& other) const {
  size_t different = 0;
  for (size_t i = 0; i < colours.size(); ++i) {
    if (levelsBetween(colours[i], other.colours.at(i)) > kSameColourLevels) ++different;
  }
  return shareOf(different, colours.size());
}

}  // namespace warpwalk::test
