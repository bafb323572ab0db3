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
  std::vector<Program> programs;          ///< One for each launch.
  std::optional<Program> serial;          ///< The serial version that results are compared with, if there is one.
  std::vector<std::string> otherKernels;  ///< The source's kernels that no launch runs.
  std::vector<Guess> guesses;             ///< The kernel and the template arguments, where the user left them open.
  Limits limits;
};

/// The compiler options that a request gives. A whole program is built with just these.
compile::Options compileOptionsOf(const protocol::Request& request);

/// Compiles `text`, which is the file's source, and lowers each launch's kernel and the serial version. Formulas in
/// template arguments are evaluated with `names`. Where a launch names no kernel, or a template with no arguments, the
/// guess is written into `file`. Throws an Error if the source does not compile or lacks a kernel.
/// `instanceChoice` picks among the guesses for template arguments.
Build buildKernels(compile::Compiler& compiler, lesson::LaunchFile& file, std::string text, const lesson::Names& names,
                   const protocol::Request& request, compile::FileLog* log, size_t instanceChoice = 0);

}  // namespace warpwalk::setup
