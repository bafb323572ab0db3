#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpwalk {

// The functions that read or write a file throw an Error that names the file if they fail.

/// Returns the bytes of a file, unchanged.
std::string readFile(const std::filesystem::path& path);
/// Reads a text file that a person saved in UTF-8 or UTF-16, and returns UTF-8 with no byte-order mark. If its lines
/// end in \r alone, they end in \n in the result.
std::string readTextFile(const std::filesystem::path& path);
/// Reads a file of values as `readTextFile` does. A file larger than `mostBytes` is refused without being read whole.
std::string readTableFile(const std::filesystem::path& path, uint64_t mostBytes);
/// Reads source code as `readTableFile` does, except that it must already be UTF-8, as a compiler needs. If `edited` is
/// given, that text is used in place of the file's.
std::string readSource(const std::filesystem::path& path, uint64_t mostBytes,
                       const std::optional<std::string>& edited = std::nullopt);

/// Replaces the file atomically, so that a reader finds either the old contents or the new.
void writeFile(const std::filesystem::path& path, std::string_view contents);
/// Writes a file that warpwalk can do without, such as a cache, and creates its folder if need be. Returns false on
/// failure, and does not throw.
bool tryWriteFile(const std::filesystem::path& path, std::string_view contents);

/// A new temporary folder that is deleted with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Deletes the scratch folders of a process that was killed, and so could not delete them itself.
  static void removeThoseOf(pid_t process);

 private:
  std::filesystem::path path_;
};

/// The folder of the running executable, which holds both `warpwalk` and `warpwalk-gui`.
std::filesystem::path programFolder();
/// The installed folder that holds the lessons, fonts and headers.
std::filesystem::path dataFolder();
/// warpwalk's folder in $XDG_CACHE_HOME, by default ~/.cache/warpwalk.
std::filesystem::path cacheFolder();
/// warpwalk's folder in $XDG_CONFIG_HOME, by default ~/.config/warpwalk.
std::filesystem::path configFolder();
/// warpwalk's folder in $XDG_STATE_HOME, by default ~/.local/state/warpwalk.
std::filesystem::path stateFolder();

}  // namespace warpwalk
