#pragma once

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/text.hpp"

namespace warpwalk {

/// Returns the folders that an environment variable lists with colons between them, as PATH does.
inline std::vector<std::filesystem::path> foldersInVariable(const char* name) {
  const char* value = std::getenv(name);
  std::vector<std::filesystem::path> folders;
  for (const std::string& folder : split(value != nullptr ? value : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace warpwalk
