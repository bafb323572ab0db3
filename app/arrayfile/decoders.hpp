#pragma once

#include <span>

#include "arrayfile/array_file.hpp"

// This header is for this folder only. Each function throws an Error whose words can follow "cannot read FILE: ".
namespace warpwalk::arrayfile {

NumberArray decodePng(std::string_view file, uint64_t mostBytes);
NumberArray decodeJpeg(std::string_view file, uint64_t mostBytes);
NumberArray decodeNpy(std::string_view file);

/// Returns a picture of zeros. It is refused before any memory is taken if it would be larger than `mostBytes`.
NumberArray blankPicture(Scalar type, uint64_t height, uint64_t width, uint64_t channels, uint64_t mostBytes);

/// Turns and mirrors a picture as its Exif data says, so that it stands as photo viewers show it. `exif` begins with
/// the TIFF header. Data that is damaged, or has no orientation, changes nothing.
NumberArray upright(NumberArray picture, std::span<const uint8_t> exif);

}  // namespace warpwalk::arrayfile
