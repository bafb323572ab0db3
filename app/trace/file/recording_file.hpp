#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "trace/recording.hpp"

// The .warp format; docs/formats.md describes it.
namespace warpwalk {

/// Returns the bytes of a .warp file in the current format.
std::string encodeRecording(const Recording& recording);
/// Reads the bytes of a .warp file. Throws an Error that begins with `name` unless they are a whole, consistent
/// recording.
Recording decodeRecording(std::string_view bytes, std::string_view name);

Recording loadRecording(const std::filesystem::path& path);

}  // namespace warpwalk
