#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpwalk::source {

enum class Syntax : uint8_t { Plain, Keyword, Cuda, Literal, Comment };

/// For each byte of the source.
std::vector<Syntax> syntaxOf(std::string_view source);

}  // namespace warpwalk::source
