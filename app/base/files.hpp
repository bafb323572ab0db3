#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpwalk {

std::string readFile(const std::filesystem::path& path);
/// A file that a person saved, as UTF-8 with no byte-order mark. Lines that end in \r alone get \n.
std::string readTextFile(const std::filesystem::path& path);
/// The same for a file of values, which is refused unread if it is too large.
std::string readTableFile(const std::filesystem::path& path, uint64_t mostBytes);
/// The same for code, which must be UTF-8 already, as for a compiler. If there is an `edited` text, it stands for the
/// file.
std::string readSource(const std::filesystem::path& path, uint64_t mostBytes,
                       const std::optional<std::string>& edited = std::nullopt);
/// Replaces the file whole or not at all.
void writeFile(const std::filesystem::path& path, std::string_view contents);
/// For caches and the like, which warpwalk can do without. Makes the file's folder if need be.
bool tryWriteFile(const std::filesystem::path& path, std::string_view contents);

/// A new folder that is deleted with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For a process that is killed, and so cannot delete its own.
  static void removeThoseOf(pid_t process);

 private:
  std::filesystem::path path_;
};

/// Where the running executable and its sibling are.
std::filesystem::path programFolder();
/// Where lessons, fonts and headers are.
std::filesystem::path dataFolder();
std::filesystem::path cacheFolder();
std::filesystem::path configFolder();
std::filesystem::path stateFolder();

}  // namespace warpwalk
