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
  std::vector<std::string> instances;  ///< Template kernels to instantiate, such as "sum<float, 256>".
  bool optimised = false;              ///< The plain build, without debug information.
};

/// A source file with those headers that are the user's own, each named as it is included.
struct Unit {
  std::filesystem::path path;
  std::vector<SourceFile> files;  ///< The main file first.
  bool complete = true;           ///< False if a macro names a header, which we then cannot know.
};

/// `text` stands for the file at `path`, which need not exist.
Unit readUnit(const std::filesystem::path& path, std::string text, const std::vector<std::string>& includeFolders);

/// Returns PTX whose `.file` lines have the names of `unit.files`, or begin with '<' for the toolkit's. Results are
/// cached on disk. A compile error is thrown as an Error with the compiler's message.
std::string toPtx(const Unit& unit, const Options& options);

}  // namespace warpwalk::compile
