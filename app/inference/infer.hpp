#pragma once

#include "setup/build.hpp"

namespace warpwalk::inference {

/// Completes a launch file: its launches, parameters, and buffers' shapes and contents, from the kernels' code and
/// from trial runs on the interpreter. Returns the subjects (see Guess) of what it had to guess.
std::vector<std::string> completeLaunchFile(lesson::LaunchFile& file, const setup::Build& build);

}  // namespace warpwalk::inference
