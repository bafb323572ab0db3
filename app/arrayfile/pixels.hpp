#pragma once

#include "arrayfile/array_file.hpp"

// Conversions of a picture, which is an array with a height, a width and 1 to 4 channels.
namespace warpwalk::arrayfile {

/// Returns "grey", "grey with alpha", "RGB" or "RGBA".
std::string_view channelsName(uint64_t channels);

/// Converts to another number of channels. Grey is the luma of ITU-R BT.601, and alpha that is added is opaque. Unless
/// the number stays, the picture must be of Scalar::U8 or Scalar::U16.
NumberArray withChannels(const NumberArray& picture, uint64_t channels);
/// Converts to another type, in which white is `white`. The picture must be of Scalar::U8 or Scalar::U16.
NumberArray rescaled(const NumberArray& picture, Scalar type, double white);
/// Puts the channels outermost, so that each is a plane of its own.
NumberArray inPlanes(const NumberArray& picture);

}  // namespace warpwalk::arrayfile
