#pragma once

#include "lesson/launch_file.hpp"

namespace warpwalk::inference {

/// Fills in what the file's first launch leaves open from the source's `// host:` lines. A constant that they use and
/// do not define becomes a parameter with a guessed value. Returns the names of those parameters.
std::vector<std::string> takeHostLaunch(lesson::LaunchFile& file, std::string_view source);

}  // namespace warpwalk::inference
