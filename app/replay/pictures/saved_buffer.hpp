#pragma once

#include <filesystem>

#include "replay/pictures/image_shape.hpp"

namespace warpwalk::replay {

struct SavedBuffer {
  std::string bytes;   ///< The contents of the file.
  std::string remark;  ///< Sentences about what the file could not keep. It is empty if the file has it all.
};

/// Makes a .npy file of a buffer's contents. With an `image`, which may be null, it has the image's sides.
SavedBuffer savedAsNpy(const Array& array, const Contents& contents, const ImageShape* image);

/// Throws an Error unless a buffer can be saved under this name.
void requireSavableName(const std::filesystem::path& path);

/// Makes a PNG or a .npy file, as the path's extension says, of a buffer after the launch. Throws an Error if the
/// launch has no such buffer, or if the buffer has no such form.
SavedBuffer savedBuffer(const Replay& replay, std::string_view name, const std::filesystem::path& path);

}  // namespace warpwalk::replay
