#pragma once

#include <fmt/format.h>

#include "arrayfile/array_file.hpp"
#include "support/support.hpp"

namespace warpwalk::test {

/// The path of a file in tests/data/images.
inline std::string imageData(const std::string& name) { return inCheckout("tests/data/images") / name; }

/// Writes a .npy file with exactly this header and data, and returns its path.
inline std::string npyFile(const std::string& name, std::string_view type, std::string_view shape,
                           const std::string& data, bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, fortran ? "True" : "False", shape);
  return scratchFile(name, "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + data);
}

/// A part of the sample photo that has edges and several colours.
inline arrayfile::NumberArray smallPhoto(uint64_t width = 60, uint64_t height = 44) {
  const auto whole = arrayfile::readArrayFile(inCheckout("assets/images/sample.png"), kMiB);
  arrayfile::NumberArray part{Scalar::U8, {height, width, 3}};
  for (uint64_t y = 0; y < height; ++y) {
    const uint8_t* row = &whole.bytes[((y + 110) * whole.shape[1] + 95) * 3];
    part.bytes.insert(part.bytes.end(), row, row + 3 * width);
  }
  return part;
}

/// The setting that gives a buffer `smallPhoto`.
inline std::string smallPhotoSetting(uint64_t width = 60, uint64_t height = 44) {
  const std::string name = fmt::format("photo{}x{}.png", width, height);
  return "@" + scratchFile(name, arrayfile::pngOf(smallPhoto(width, height)));
}

/// What tests/data/images/grey.cu makes of a picture.
inline std::vector<double> greyOf(const arrayfile::NumberArray& photo) {
  std::vector<double> grey;
  for (size_t i = 0; i < photo.bytes.size(); i += 3) {
    grey.push_back((77 * photo.bytes[i] + 150 * photo.bytes[i + 1] + 29 * photo.bytes[i + 2]) >> 8);
  }
  return grey;
}

}  // namespace warpwalk::test
