#pragma once

#include <string>
#include <string_view>

namespace warpwalk::source {

/// Turns code as a forum has it into a file of kernels. Web pages' spaces, quotes, entities and line numbers are
/// undone. Host code and prose become host lines (see host_lines.hpp), and a helper with no kernel gets one that calls
/// it.
std::string tidySnippet(std::string_view pasted);

}  // namespace warpwalk::source
