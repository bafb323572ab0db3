#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::source {

/// Returns what a source's serial versions need of it. Its comments go, and so do all functions and macros that no
/// serial version uses. A serial version has one of the usual names, or one of `names`.
std::string serialPartOf(std::string_view source, const std::vector<std::string>& names);

}  // namespace warpwalk::source
