#pragma once

#include "setup/build.hpp"

namespace warpwalk::engine {

/// Kernels that are compiled and set up, and have not run yet.
struct Prepared {
  setup::Build build;
  Recording recording;  ///< It has only the launches, their inputs and the guesses.
};

/// Compiles a request's kernels, and settles their launches and buffers. Leaves the target's launch file in `file`,
/// with the user's choices and every guess filled in. If it throws an Error, `file` has what was settled until then.
Prepared prepareRun(compile::Compiler& compiler, protocol::Request request, lesson::LaunchFile& file,
                    compile::FileLog* log = nullptr);

}  // namespace warpwalk::engine
