#pragma once

#include "compile/compiler.hpp"
#include "protocol/request.hpp"
#include "runtime/settings.hpp"
#include "trace/recording.hpp"

namespace warpwalk::engine {

std::vector<compile::Unit> unitsOf(const protocol::Request& request, compile::FileLog* log = nullptr);
compile::Options compileOptionsOf(const protocol::Request& request);

/// Compiles a request's sources and runs their main(). `settings` say what to keep, and the request says the rest.
Recording runWholeProgram(compile::Compiler& compiler, const protocol::Request& request, Device& device,
                          runtime::Settings settings, Console& console, compile::FileLog& log);

}  // namespace warpwalk::engine
