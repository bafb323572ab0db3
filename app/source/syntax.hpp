#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpwalk::source {

/// The classes of text that syntax highlighting tells apart.
enum class Syntax : uint8_t { Plain, Keyword, Cuda, Literal, Comment };

/// Returns the class of each byte of the source.
std::vector<Syntax> syntaxOf(std::string_view source);

}  // namespace warpwalk::source
