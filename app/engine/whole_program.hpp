#pragma once

#include "compile/compiler.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"
#include "runtime/settings.hpp"
#include "trace/recording.hpp"

namespace warpwalk::engine {

/// Reads a program's source files, the target first. Throws an Error for a file that is neither a source nor a header.
std::vector<compile::Unit> unitsOf(const protocol::Request& request, compile::FileLog* log = nullptr);

/// Where a whole program runs.
struct ProgramDevices {
  Device& chosen;
  Device& interpreter;  ///< For the trial calls of a solve().
};

/// Compiles a request's sources and runs their main(), or else their solve(), whose arguments are then left in `file`.
/// `settings` say what to keep, and the request says the rest.
Recording runWholeProgram(compile::Compiler& compiler, protocol::Request request, ProgramDevices devices,
                          runtime::Settings settings, Console& console, compile::FileLog& log,
                          lesson::LaunchFile& file);

}  // namespace warpwalk::engine
