#pragma once

#include "compile/compiler.hpp"
#include "web/bundle.hpp"

// What a page asks of a compiler that is somewhere else. It has no path of either side's, so the same source gives the
// same job everywhere.
namespace warpwalk::web {

struct CompileJob {
  std::string name;  ///< The source's file name.
  std::string text;
  Files headers;                            ///< The user's own, by their paths from the source's folder.
  std::vector<std::string> includeFolders;  ///< These paths begin there too.
  compile::Options options;

  // If `symbol` is set, the job asks for that kernel's resources, in place of the PTX.
  std::string symbol;
  uint32_t capability = 0;

  static CompileJob of(const compile::Unit& unit, const compile::Options& options);
  /// Throws an Error for bytes that `encoded` did not write.
  static CompileJob decoded(std::string_view bytes);
  [[nodiscard]] std::string encoded() const;

  /// The path on a static site of the pack that has the answers for this source, each under its job's digest.
  [[nodiscard]] std::string packPath() const;
};

/// Does a job, and returns the answer, which may be that the source does not compile.
std::string answerTo(const CompileJob& job, compile::Compiler& compiler);

// These read an answer, and throw what the compiler threw.
compile::Kernels kernelsIn(std::string_view answer, const CompileJob& job);
KernelResources resourcesIn(std::string_view answer);

}  // namespace warpwalk::web
