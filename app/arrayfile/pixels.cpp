#include "arrayfile/pixels.hpp"

#include <array>
#include <cmath>

namespace warpwalk::arrayfile {
namespace {

uint64_t whiteOf(const NumberArray& picture) { return picture.type == Scalar::U16 ? UINT16_MAX : UINT8_MAX; }

}  // namespace

std::string_view channelsName(uint64_t channels) {
  constexpr auto kNames = std::to_array<std::string_view>({"grey", "grey with alpha", "RGB", "RGBA"});
  return kNames.at(channels - 1);
}

NumberArray withChannels(const NumberArray& picture, uint64_t channels) {
  const uint64_t before = picture.shape[2];
  if (before == channels) return picture;
  const uint64_t pixels = picture.size() / before;
  NumberArray converted{picture.type, {picture.shape[0], picture.shape[1], channels}, {}, picture.isPicture};
  converted.bytes.resize(pixels * channels * sizeOf(picture.type));

  for (uint64_t pixel = 0; pixel < pixels; ++pixel) {
    const auto sample = [&](uint64_t channel) { return picture.at(pixel * before + channel).bits; };
    const auto colour = [&](uint64_t channel) { return sample(before >= 3 ? channel : 0); };
    const auto put = [&](uint64_t channel, uint64_t bits) {
      converted.set(pixel * channels + channel, {picture.type, bits});
    };

    if (channels >= 3) {
      for (uint64_t channel = 0; channel < 3; ++channel) put(channel, colour(channel));
    } else {
      put(0, (299 * colour(0) + 587 * colour(1) + 114 * colour(2) + 500) / 1000);
    }
    // An even number of channels ends in alpha.
    if (channels % 2 == 0) put(channels - 1, before % 2 == 0 ? sample(before - 1) : whiteOf(picture));
  }
  return converted;
}

NumberArray rescaled(const NumberArray& picture, Scalar type, double white) {
  NumberArray converted{type, picture.shape, Bytes(picture.size() * sizeOf(type)), picture.isPicture};
  const auto oldWhite = static_cast<double>(whiteOf(picture));
  for (uint64_t index = 0; index < picture.size(); ++index) {
    const double number = picture.at(index).number() * white / oldWhite;
    converted.set(index, Value::of(type, isFloat(type) ? number : std::round(number)));
  }
  return converted;
}

NumberArray inPlanes(const NumberArray& picture) {
  const uint64_t channels = picture.shape[2];
  const uint64_t pixels = picture.size() / channels;
  NumberArray planes = picture;
  planes.shape = {channels, picture.shape[0], picture.shape[1]};
  for (uint64_t index = 0; index < picture.size(); ++index) {
    planes.set(index % channels * pixels + index / channels, picture.at(index));
  }
  return planes;
}

}  // namespace warpwalk::arrayfile
