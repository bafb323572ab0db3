#pragma once

#include <array>
#include <string_view>

// The names by which the command line and the tours choose a picture.
namespace warpwalk::lesson {

inline constexpr std::array<std::string_view, 4> kViewNames{"threads", "tree", "warps", "program"};
inline constexpr std::array<std::string_view, 5> kColourNames{"block", "thread", "pass", "accesses", "value"};

}  // namespace warpwalk::lesson
