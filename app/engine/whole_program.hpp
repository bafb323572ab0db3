#pragma once

#include "engine/request.hpp"
#include "runtime/settings.hpp"
#include "trace/recording.hpp"

namespace warpwalk::engine {

/// Compiles a request's sources and runs their main(). `settings` say what to keep, and the request says the rest.
Recording runWholeProgram(const Request& request, Device& device, runtime::Settings settings, Console& console);

}  // namespace warpwalk::engine
