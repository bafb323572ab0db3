#pragma once

#include "ptx/module.hpp"
#include "trace/program.hpp"

namespace warpwalk::ptx {

/// The name of the pointer through which a function that is not a kernel delivers its result.
inline constexpr std::string_view kResultParameter = "return";

/// Turns a function and all that it calls into one Program, with every call inlined. The root need not be a kernel, so
/// that a serial version can run as one thread. Throws an Error, with the source line, for anything that warpwalk does
/// not support.
Program lower(const Module& module, std::string_view symbol);

}  // namespace warpwalk::ptx
