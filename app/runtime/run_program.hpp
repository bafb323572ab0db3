#pragma once

#include "compile/executable.hpp"
#include "runtime/settings.hpp"

namespace warpwalk::runtime {

/// Runs a whole program, with every launch on `device`. Throws an Error if it uses what warpwalk does not support.
Recording runProgram(const compile::Executable& program, Device& device, const Settings& settings, Console& console);

}  // namespace warpwalk::runtime
