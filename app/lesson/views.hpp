#pragma once

#include <array>
#include <string_view>

// The names by which the command line and the tours choose a picture.
namespace warpwalk::lesson {

inline constexpr std::array<std::string_view, 10> kViewNames{
    "threads", "tree", "warps", "memory", "configurations", "occupancy", "executed", "compare", "program", "orders"};
inline constexpr std::array<std::string_view, 6> kGutterNames{"threads",    "requests", "sectors",
                                                              "wavefronts", "branches", "lanes"};
inline constexpr std::array<std::string_view, 5> kColourNames{"block", "thread", "pass", "accesses", "value"};

}  // namespace warpwalk::lesson
