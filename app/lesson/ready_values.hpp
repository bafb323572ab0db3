#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpwalk::lesson {

/// The values that a lesson has been compiled for, ascending, by the label of the slider. A slider that needs no
/// compiler is not listed.
using SliderValues = std::map<std::string, std::vector<int64_t>>;
/// The same for each lesson, by its id.
using ReadyValues = std::map<std::string, SliderValues>;

/// The label of the slider for a block's size. Each other is its parameter's name.
inline constexpr const char* kBlockSlider = "threads";

}  // namespace warpwalk::lesson
