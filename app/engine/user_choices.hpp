#pragma once

#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"

// Applies what the user chose for the launches. user_values.hpp does the same for parameters and buffers.
namespace warpwalk::engine {

/// Puts the request's kernels, launch configurations, source file and compiler options into the file.
void chooseLaunch(lesson::LaunchFile& file, const protocol::Request& request);

/// The schedule and the limit on loop passes that the request's launches run with.
RunLimits limitsOf(const protocol::Request& request);

}  // namespace warpwalk::engine
