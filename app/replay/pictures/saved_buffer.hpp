#pragma once

#include <filesystem>

#include "replay/replay.hpp"

namespace warpwalk::replay {

struct SavedBuffer {
  std::string bytes;   ///< The contents of the file.
  std::string remark;  ///< Sentences about what the file could not keep. It is empty if the file has it all.
};

/// Throws an Error unless a buffer can be saved under this name.
void requireSavableName(const std::filesystem::path& path);

/// Makes a PNG or a .npy file, as the path's extension says, of a buffer after the launch. Throws an Error if the
/// launch has no such buffer, or if the buffer has no such form.
SavedBuffer savedBuffer(const Replay& replay, std::string_view name, const std::filesystem::path& path);

}  // namespace warpwalk::replay
