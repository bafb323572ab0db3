#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "trace/recording.hpp"

namespace warpwalk::notebook {

/// The names of .npy files in a cell's folder, by the names of their buffers.
struct CellArrays {
  std::map<std::string, std::string> values;  ///< After the last launch.
  std::map<std::string, std::string> wrong;   ///< For each buffer that was compared: whether each value is wrong.
};

/// Writes a run's buffers into the folder. Of a whole program, it writes those that the last launch could reach, if the
/// recording has them as they were after its last repeat.
CellArrays writeArrays(const Recording& recording, const std::filesystem::path& folder);

}  // namespace warpwalk::notebook
