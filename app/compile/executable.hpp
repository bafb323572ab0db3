#pragma once

#include <cstdio>
#include <memory>

#include "base/files.hpp"
#include "compile/compiler.hpp"

namespace warpwalk::compile {

/// A whole program, compiled by nvcc with debug information and linked with the stand-in runtime.
class Executable {
 public:
  /// Each source's object and the linked result are cached on disk. A compile error is thrown as an Error.
  Executable(const std::vector<Unit>& units, const Options& options);

  [[nodiscard]] std::filesystem::path path() const;
  /// The sources, and then their headers.
  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_; }
  /// The compiler's own, and on what plain nvcc would refuse.
  [[nodiscard]] const std::vector<Finding>& warnings() const { return warnings_; }

 private:
  /// Its file is deleted and kept open, so that nothing is left behind if this process is killed.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::vector<SourceFile> files_;
  std::vector<Finding> warnings_;
};

/// The PTX of that one of a program's sources which has this kernel, as `options` would build it.
std::string ptxOfUnitWith(const std::vector<Unit>& units, const Options& options, const std::string& symbol);

}  // namespace warpwalk::compile
