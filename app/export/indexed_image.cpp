#include "export/indexed_image.hpp"

#include <algorithm>
#include <unordered_map>

namespace warpwalk::exporting {
namespace {

/// A colour with more pixels than this is taken for a flat area's, and not for an antialiased edge's.
constexpr uint32_t kMostPixelsOfRareColour = 400;
/// A rare colour joins the palette only if it is at least this far from every colour there.
constexpr int kLeastSquaredDistanceOfRareColour = 150;

int squaredDistance(uint32_t a, uint32_t b) {
  int sum = 0;
  for (const int shift : {0, 8, 16}) {
    const int difference = static_cast<int>(a >> shift & 0xff) - static_cast<int>(b >> shift & 0xff);
    sum += difference * difference;
  }
  return sum;
}

/// Chooses a palette, given the number of pixels of each colour. The pictures are flat colours and the edges between
/// them. giflib's quantiser drops three bits of each channel, which would tint the flat colours from frame to frame, so
/// this keeps the commonest colours exactly.
std::vector<uint32_t> paletteFor(const std::unordered_map<uint32_t, uint32_t>& counts) {
  std::vector<std::pair<uint32_t, uint32_t>> colours(counts.begin(), counts.end());
  std::ranges::sort(colours, std::greater(), [](const auto& entry) { return std::pair(entry.second, entry.first); });

  std::vector<uint32_t> palette;
  // Rarer colours must stand further from those that are taken, or the edges of the commonest would fill it.
  for (const auto& [colour, count] : colours) {
    const int least = count > kMostPixelsOfRareColour ? 1 : kLeastSquaredDistanceOfRareColour;
    const auto isNear = [&](uint32_t taken) { return squaredDistance(taken, colour) < least; };
    if (palette.size() < kUnchanged && std::ranges::none_of(palette, isNear)) palette.push_back(colour);
  }
  return palette;
}

}  // namespace

IndexedImage indexed(const Image& image, const Image* before) {
  const auto isNew = [&](size_t i) { return before == nullptr || image.pixels[i] != before->pixels[i]; };
  std::unordered_map<uint32_t, uint32_t> counts;
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (isNew(i)) ++counts[image.pixels[i]];
  }
  IndexedImage result{paletteFor(counts), Bytes(image.pixels.size(), kUnchanged)};

  // The palette is searched once for each colour, and not for each pixel.
  std::unordered_map<uint32_t, uint8_t> nearestIndex;
  for (const auto& [colour, count] : counts) {
    const auto distance = [&](uint32_t entry) { return squaredDistance(entry, colour); };
    nearestIndex[colour] =
        static_cast<uint8_t>(std::ranges::min_element(result.palette, {}, distance) - result.palette.begin());
  }

  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (isNew(i)) result.indices[i] = nearestIndex[image.pixels[i]];
  }
  return result;
}

}  // namespace warpwalk::exporting
