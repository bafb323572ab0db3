#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "trace/recording.hpp"

// The .warp format; docs/formats.md describes it.
namespace warpwalk {

std::string encodeRecording(const Recording& recording);
/// Throws an Error that begins with `name` for anything but a whole, consistent recording.
Recording decodeRecording(std::string_view bytes, std::string_view name);

Recording loadRecording(const std::filesystem::path& path);

}  // namespace warpwalk
