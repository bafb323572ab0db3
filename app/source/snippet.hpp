#pragma once

#include <string>
#include <string_view>

namespace warpwalk::source {

/// Turns code that was pasted from a web page into a file of kernels. It undoes the page's spaces, quotes, entities and
/// line numbers, and turns host code and prose into host lines (see host_lines.hpp). If there is a device function but
/// no kernel, it adds a kernel that calls the function.
std::string tidySnippet(std::string_view pasted);

}  // namespace warpwalk::source
