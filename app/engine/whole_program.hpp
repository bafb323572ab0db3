#pragma once

#include "compile/compiler.hpp"
#include "protocol/request.hpp"
#include "runtime/settings.hpp"
#include "trace/recording.hpp"

namespace warpwalk::engine {

/// Reads a program's source files, the target first. Throws an Error for a file that is neither a source nor a header.
std::vector<compile::Unit> unitsOf(const protocol::Request& request, compile::FileLog* log = nullptr);

/// Compiles a request's sources and runs their main(). `settings` say what to keep, and the request says the rest.
Recording runWholeProgram(compile::Compiler& compiler, const protocol::Request& request, Device& device,
                          runtime::Settings settings, Console& console, compile::FileLog& log);

}  // namespace warpwalk::engine
