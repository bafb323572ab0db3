#pragma once

#include "setup/build.hpp"

// Sets up the small stand-in that a request asks for, once it has its SmallChoice. All of these need `request.small`.
namespace warpwalk::engine {

/// The launch file that a stand-in starts from: the target's source, with the choice's launch and values.
lesson::LaunchFile standInFile(const protocol::Request& request);
/// Reads the file's source. The editor's text counts only if that is the target's own.
std::string textWithKernel(const lesson::LaunchFile& file, const protocol::Request& request);
/// Whether the stand-in's results are compared with a serial version, if the source has one.
bool comparesWithSerial(const protocol::SmallLaunch& small);

/// Applies the choice's adjustments to a file whose guesses are filled in, and gives its buffers the real launch's
/// kinds of data. What the user has changed stays.
void imitateRealLaunch(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build);

/// Says in a finished recording what it stands in for, and for each finding whether the real launch has it too.
void markAsStandIn(Recording& recording, const protocol::Request& request);

}  // namespace warpwalk::engine
