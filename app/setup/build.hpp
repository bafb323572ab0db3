#pragma once

#include <memory>

#include "compile/compiler.hpp"
#include "lesson/formula.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"
#include "ptx/module.hpp"

namespace warpwalk::setup {

/// A launch file's source, compiled, with its kernels chosen and lowered.
struct Build {
  compile::Unit unit;
  compile::Options options;
  compile::Kernels compiled;
  std::unique_ptr<ptx::Module> module;
  std::vector<Program> programs;  ///< One for each launch.
  std::optional<Program> serial;
  std::vector<std::string> otherKernels;  ///< That no launch runs.
  std::vector<Guess> guesses;
  Limits limits;
};

/// `text` is the source, and `names` are for template arguments. Names the kernel of each launch that has none.
Build buildKernels(compile::Compiler& compiler, lesson::LaunchFile& file, std::string text, const lesson::Names& names,
                   const protocol::Request& request, compile::FileLog* log);

}  // namespace warpwalk::setup
