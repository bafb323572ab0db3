#pragma once

#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"
#include "trace/recording.hpp"

namespace warpwalk::engine {

/// Rewrites the parts of a launch that were written for one value of `name` as formulas of that name: a template's
/// argument, and a block that is as wide as a tile, with its grid. What is guessed, or is a formula already, follows by
/// itself. The file and the recording come from `prepareRun`. Throws an Error if the kernel has nothing of that name.
protocol::LaunchChoice launchFollowing(const std::string& name, uint32_t launch, const lesson::LaunchFile& file,
                                       const Recording& recording);

}  // namespace warpwalk::engine
