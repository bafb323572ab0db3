#include "arrayfile/decoders.hpp"

namespace warpwalk::arrayfile {
namespace {

/// Returns the value of Exif's orientation tag, which is 1 for a picture that is stored upright.
uint64_t orientationIn(std::span<const uint8_t> exif) {
  constexpr uint64_t kOrientationTag = 0x0112;
  constexpr uint64_t kEntryBytes = 12;
  const bool bigEndian = !exif.empty() && exif[0] == 'M';
  const auto numberAt = [&](uint64_t offset, uint64_t bytes) {
    uint64_t number = 0;
    for (uint64_t i = 0; i < bytes && offset + bytes <= exif.size(); ++i) {
      number = number << 8 | exif[offset + (bigEndian ? i : bytes - 1 - i)];
    }
    return number;
  };

  // The header points to a directory: a count, and then entries of a tag, a type, a length and a value.
  const uint64_t directory = numberAt(4, 4);
  for (uint64_t index = 0; index < numberAt(directory, 2); ++index) {
    const uint64_t entry = directory + 2 + index * kEntryBytes;
    if (numberAt(entry, 2) == kOrientationTag) return numberAt(entry + 8, 2);
  }
  return 1;
}

}  // namespace

NumberArray upright(NumberArray picture, std::span<const uint8_t> exif) {
  const uint64_t orientation = orientationIn(exif);
  if (orientation < 2 || orientation > 8) return picture;

  // Each orientation is a choice of three things. The two mirrors are along the axes of the stored picture.
  const bool swapsAxes = orientation >= 5;
  const bool mirrorsX = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirrorsY = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const uint64_t height = picture.shape[0];
  const uint64_t width = picture.shape[1];
  const uint64_t pixelBytes = picture.shape[2] * sizeOf(picture.type);
  NumberArray turned = picture;
  if (swapsAxes) std::swap(turned.shape[0], turned.shape[1]);
  for (uint64_t y = 0; y < height; ++y) {
    for (uint64_t x = 0; x < width; ++x) {
      const uint64_t across = mirrorsX ? width - 1 - x : x;
      const uint64_t down = mirrorsY ? height - 1 - y : y;
      const uint64_t to = swapsAxes ? across * height + down : down * width + across;
      std::memcpy(&turned.bytes[to * pixelBytes], &picture.bytes[(y * width + x) * pixelBytes], pixelBytes);
    }
  }
  return turned;
}

}  // namespace warpwalk::arrayfile
