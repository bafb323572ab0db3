#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "trace/recording.hpp"

namespace warpwalk::compile {

struct Options {
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  std::string arch = "compute_75";
  std::string standard = "c++20";
  std::vector<std::string> instances;  ///< Template kernels to instantiate, such as "sum<float, 256>".
  bool optimised = false;              ///< The plain build, without debug information.
};

/// A source file with those headers that are the user's own, each named as it is included.
struct Unit {
  std::filesystem::path path;
  std::vector<SourceFile> files;  ///< The main file first.
  bool complete = true;           ///< False if a macro names a header, which we then cannot know.
};

/// `text` stands for the file at `path`, which need not exist. `mostBytes` is for each header.
Unit readUnit(const std::filesystem::path& path, std::string text, const std::vector<std::string>& includeFolders,
              uint64_t mostBytes);

/// Which of `files` a compiler means by this path; null for a header of the toolkit or the system.
const SourceFile* usersFileAt(const std::filesystem::path& path, const std::vector<SourceFile>& files);
/// Gives the `.file` lines the names of `files`, and those of the toolkit a name that begins with '<'.
std::string withPortableFileNames(std::string_view ptx, const std::vector<SourceFile>& files);

/// Returns PTX with portable file names. Results are cached on disk. A compile error is thrown as an Error with the
/// compiler's message.
std::string toPtx(const Unit& unit, const Options& options);

}  // namespace warpwalk::compile
