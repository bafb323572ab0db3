#pragma once

#include "setup/build.hpp"

namespace warpwalk::engine {

/// A request for kernels, up to where they could run.
struct Prepared {
  setup::Build build;
  Recording recording;  ///< With its launches and its inputs.
};

/// Leaves in `file` the target's launch file, with every choice and guess filled in.
Prepared prepareRun(compile::Compiler& compiler, const protocol::Request& request, lesson::LaunchFile& file,
                    compile::FileLog* log = nullptr);

}  // namespace warpwalk::engine
