#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace warpwalk::compile {

/// Lists Python's folders of packages, with colons between them. NVIDIA's wheels are looked for in those.
inline constexpr const char* kPackageFoldersVariable = "WARPWALK_PYTHON_PATH";

/// A CUDA Toolkit, or those of its parts that NVIDIA's wheels have installed.
struct Toolkit {
  int major = 0;
  int minor = 0;
  std::filesystem::path libraryFolder;  ///< The folder that has NVRTC.
  /// Only wheels have several, since pip may put each into another folder of packages.
  std::vector<std::filesystem::path> includeFolders;
  /// Where nvcc and ptxas belong. It is empty if they would be of another version.
  std::filesystem::path programFolder;

  [[nodiscard]] std::string version() const;
  [[nodiscard]] bool hasProgram(std::string_view name) const;
  /// Whether an #include of this name finds one of the toolkit's headers.
  [[nodiscard]] bool hasHeader(const std::string& name) const;
};

/// Returns the toolkit that warpwalk compiles with. If there is none, it throws an Error that says what to install.
const Toolkit& toolkit();

/// Returns a sentence that says how to get the whole toolkit, in the version that warpwalk was built with.
std::string howToInstallToolkit();

/// Returns the command for g++ or one of the binutils: the one that conda put beside nvcc, or else the system's.
std::string hostTool(const std::string& name);

/// Returns the path of one of the files that warpwalk ships for building users' programs.
std::filesystem::path runtimeFile(std::string_view name);
inline constexpr std::string_view kRemovedCallsHeader = "removed_calls.cuh";
/// The folder with headers for libraries that warpwalk answers itself. A header of the toolkit's comes before these.
inline constexpr std::string_view kLibraryHeaders = "include";

struct ToolRun {
  bool worked = false;   ///< Whether the exit code was 0.
  std::string messages;  ///< Standard output and standard error together.
};

/// Runs a command in `folder`, with these extra environment variables. Throws an Error if it does not start.
ToolRun runTool(const std::vector<std::string>& command, const std::filesystem::path& folder,
                std::map<std::string, std::string> variables = {});

}  // namespace warpwalk::compile
