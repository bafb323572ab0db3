#pragma once

#include <filesystem>
#include <string>

namespace warpwalk::compile {

/// The CUDA Toolkit that the loaded NVRTC belongs to.
struct Toolkit {
  std::string version;
  std::filesystem::path includeFolder;
  std::filesystem::path programFolder;  ///< Of nvcc and ptxas.
};

const Toolkit& toolkit();

}  // namespace warpwalk::compile
