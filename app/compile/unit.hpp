#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "trace/device/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::compile {

/// Collects the paths to watch: those where a change, or a new file, would change what a run compiled. Any thread may
/// add to it.
class FileLog {
 public:
  void add(const std::filesystem::path& path);
  /// Returns the paths so far, and empties the log.
  std::set<std::string> take();

 private:
  std::mutex mutex_;
  std::set<std::string> paths_;
};

/// A translation unit: a source file, and what can be told about its headers before the compiler has run.
struct Unit {
  std::filesystem::path path;
  SourceFile source;
  /// The folders that are searched for headers, in order: the source's own, those of -I, and those of CPATH.
  std::vector<std::filesystem::path> folders;
  /// Each path at which an #include might find a header of the user's, and whether there is one. A header that appears
  /// at one of them may hide the one that was read before.
  std::map<std::filesystem::path, bool> lookups;
  bool lookupsComplete = true;  ///< False if a macro names a header, since `lookups` cannot follow that.
  bool usesOpenMp = false;      ///< Whether the source or one of its headers includes omp.h.
  uint64_t mostHeaderBytes = Limits{}.sourceBytes;
  FileLog* log = nullptr;  ///< If it is set, it gets the paths that the unit depends on.

  /// Whether the source may include a header of the user's own.
  [[nodiscard]] bool mayHaveHeaders() const;
};

/// Makes a unit of `text`, as if it were the file at `path`, which need not exist. `mostBytes` limits the size of each
/// header.
Unit readUnit(const std::filesystem::path& path, std::string text, const std::vector<std::string>& includeFolders,
              uint64_t mostBytes, FileLog* log = nullptr);

/// Whether a header is the user's own, and not the toolkit's or the system's.
bool isUsersHeader(const std::filesystem::path& path);

/// Reads the user's headers among `paths` into `files`, unless they are there already. Each gets the shortest name that
/// no other file has.
void addHeaders(std::vector<SourceFile>& files, const Unit& unit, const std::set<std::string>& paths);

/// Returns the one of `files` that a compiler means by this path, or null if it is none of them.
const SourceFile* usersFileAt(const std::filesystem::path& path, const std::vector<SourceFile>& files);

/// Rewrites the PTX's `.file` lines so that they hold no path of this machine. The user's files get their names in
/// `files`, and any other gets a name that begins with "<toolkit>/".
std::string withPortableFileNames(std::string_view ptx, const std::vector<SourceFile>& files);

}  // namespace warpwalk::compile
