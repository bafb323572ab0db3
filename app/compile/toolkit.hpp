#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace warpwalk::compile {

/// The CUDA Toolkit that the loaded NVRTC belongs to.
struct Toolkit {
  std::string version;
  std::filesystem::path includeFolder;
  std::filesystem::path programFolder;  ///< Of nvcc and ptxas.
};

const Toolkit& toolkit();

/// g++ or one of the binary utilities: the one beside nvcc, where conda put one there, or else the system's.
std::string hostTool(const std::string& name);

/// One of the files that users' programs are built with.
std::filesystem::path runtimeFile(std::string_view name);
inline constexpr std::string_view kRemovedCallsHeader = "removed_calls.cuh";

struct ToolRun {
  bool worked = false;
  std::string messages;
};

/// Throws an Error if the program does not start.
ToolRun runTool(const std::vector<std::string>& command, const std::filesystem::path& folder,
                std::map<std::string, std::string> variables = {});

}  // namespace warpwalk::compile
