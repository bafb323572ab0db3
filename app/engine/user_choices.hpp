#pragma once

#include "setup/build.hpp"

namespace warpwalk::engine {

/// Puts the request's kernels, launches and compiler options into the file.
void chooseLaunch(lesson::LaunchFile& file, const protocol::Request& request);

/// Puts the request's --set and --shape into the file. Returns the shapes that they fix, by buffer.
std::map<std::string, std::vector<uint64_t>> chooseValues(lesson::LaunchFile& file, const protocol::Request& request,
                                                          const setup::Build& build);

/// Gives those buffers their fixed shapes. Where a buffer's own shape is a formula such as `n`, a parameter that the
/// user did not set follows the buffer. Returns the parameters that did.
std::vector<std::string> fixShapes(lesson::LaunchFile& file, const std::map<std::string, std::vector<uint64_t>>& shapes,
                                   const protocol::Request& request, const setup::Build& build);

/// Where a kernel takes one element for each thread and has no size parameter, a guessed launch follows the buffer.
/// Call it before fixShapes.
void fitLaunchToShapes(lesson::LaunchFile& file, const std::map<std::string, std::vector<uint64_t>>& shapes,
                       const std::vector<std::string>& guessed, const Program& program);

RunLimits limitsOf(const protocol::Request& request);

}  // namespace warpwalk::engine
