#pragma once

#include <filesystem>
#include <string_view>

namespace warpwalk::lesson {

/// Throws an Error if saving must not replace this path: it is read-only, belongs to a lesson, or is not a regular
/// file.
void requireReplaceable(const std::filesystem::path& path);

/// Writes or replaces a user's file, keeping its permissions and any link to it. Throws an Error if it may not or
/// cannot.
void saveUsersFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace warpwalk::lesson
