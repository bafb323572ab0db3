#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The names by which the command line and the tours choose a picture.
namespace warpwalk::lesson {

inline constexpr std::array<std::string_view, 12> kViewNames{"threads",        "tree",    "warps",     "memory",
                                                             "configurations", "ladder",  "occupancy", "executed",
                                                             "compare",        "program", "orders",    "marks"};
inline constexpr std::array<std::string_view, 6> kGutterNames{"threads",    "requests", "sectors",
                                                              "wavefronts", "branches", "lanes"};
inline constexpr std::array<std::string_view, 5> kColourNames{"block", "thread", "pass", "accesses", "value"};

/// The parts of the window that a course brings in one by one.
enum class Panel : uint8_t { Inspector, Tree, Warps, Memory, Configurations };
inline constexpr std::array<std::string_view, 5> kPanelNames{"inspector", "tree", "warps", "memory", "configurations"};

}  // namespace warpwalk::lesson
