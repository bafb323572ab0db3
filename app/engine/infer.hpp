#pragma once

#include "engine/build.hpp"

namespace warpwalk::engine {

/// Completes a launch file: its launches, parameters, and buffers' shapes and contents, from the kernels' code and
/// from trial runs on the interpreter. Returns the subjects (see Guess) of what it had to guess.
std::vector<std::string> completeLaunchFile(lesson::LaunchFile& file, const Build& build);

}  // namespace warpwalk::engine
