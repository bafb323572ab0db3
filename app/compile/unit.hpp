#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "trace/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::compile {

/// Collects the paths at which a change would change what a run compiled. Any thread may add to it.
class FileLog {
 public:
  void add(const std::filesystem::path& path);
  std::set<std::string> take();

 private:
  std::mutex mutex_;
  std::set<std::string> paths_;
};

/// A source file, and what can be told about its headers before the compiler has said which it reads.
struct Unit {
  std::filesystem::path path;
  SourceFile source;
  /// Where headers are looked for, in order: the source's own folder, those of -I, and those of CPATH.
  std::vector<std::filesystem::path> folders;
  /// Each place at which an #include might find a header of the user's, and whether there is one. A header that
  /// appears at one of them may hide the one that was read before.
  std::map<std::filesystem::path, bool> lookups;
  bool lookupsComplete = true;  ///< False if a macro names a header.
  bool usesOpenMp = false;
  uint64_t mostHeaderBytes = Limits{}.sourceBytes;
  FileLog* log = nullptr;

  [[nodiscard]] bool mayHaveHeaders() const;
};

/// `text` stands for the file at `path`, which need not exist. `mostBytes` is for each header.
Unit readUnit(const std::filesystem::path& path, std::string text, const std::vector<std::string>& includeFolders,
              uint64_t mostBytes, FileLog* log = nullptr);

/// Whether a header is the user's own, and not the toolkit's or the system's.
bool isUsersHeader(const std::filesystem::path& path);

/// Adds those of the user's headers among `paths` that `files` lacks. Each gets the shortest name that no other has.
void addHeaders(std::vector<SourceFile>& files, const Unit& unit, const std::set<std::string>& paths);

/// Which of `files` a compiler means by this path; null for a header of the toolkit or the system.
const SourceFile* usersFileAt(const std::filesystem::path& path, const std::vector<SourceFile>& files);

/// Gives the `.file` lines the names of `files`, and those of the toolkit a name that begins with '<'.
std::string withPortableFileNames(std::string_view ptx, const std::vector<SourceFile>& files);

}  // namespace warpwalk::compile
