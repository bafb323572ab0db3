#include "export/indexed_image.hpp"

#include <algorithm>
#include <unordered_map>

namespace warpwalk::exporting {
namespace {

int distanceBetween(uint32_t a, uint32_t b) {
  int sum = 0;
  for (const int shift : {0, 8, 16}) {
    const int difference = static_cast<int>(a >> shift & 0xff) - static_cast<int>(b >> shift & 0xff);
    sum += difference * difference;
  }
  return sum;
}

/// The pictures are flat colours and the edges between them. giflib's quantiser drops three bits of each channel, which
/// would tint the flat ones from frame to frame, so this keeps the commonest exactly.
std::vector<uint32_t> paletteFor(const std::unordered_map<uint32_t, uint32_t>& counts) {
  std::vector<std::pair<uint32_t, uint32_t>> colours(counts.begin(), counts.end());
  std::ranges::sort(colours, std::greater(), [](const auto& entry) { return std::pair(entry.second, entry.first); });
  std::vector<uint32_t> palette;
  // Rarer colours must stand further from those that are taken, or the edges of the commonest would fill it.
  for (const auto& [colour, count] : colours) {
    const int least = count > 400 ? 1 : 150;
    const auto isNear = [&](uint32_t taken) { return distanceBetween(taken, colour) < least; };
    if (palette.size() < kUnchanged && std::ranges::none_of(palette, isNear)) palette.push_back(colour);
  }
  return palette;
}

}  // namespace

IndexedImage indexed(const Image& image, const Image* before) {
  const auto isNew = [&](size_t i) { return before == nullptr || image.pixels[i] != before->pixels[i]; };
  std::unordered_map<uint32_t, uint32_t> colours;
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (isNew(i)) ++colours[image.pixels[i]];
  }
  IndexedImage result{paletteFor(colours), Bytes(image.pixels.size(), kUnchanged)};
  for (auto& [colour, index] : colours) {
    const auto distance = [&](uint32_t each) { return distanceBetween(each, colour); };
    index = static_cast<uint32_t>(std::ranges::min_element(result.palette, {}, distance) - result.palette.begin());
  }
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (isNew(i)) result.indices[i] = static_cast<uint8_t>(colours[image.pixels[i]]);
  }
  return result;
}

}  // namespace warpwalk::exporting
