#pragma once

#include <filesystem>
#include <string_view>

namespace warpwalk::ui {

/// Replaces a user's file, keeping its permissions and any link to it. Throws an Error if the file is read-only or
/// belongs to a lesson.
void saveUsersFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace warpwalk::ui
