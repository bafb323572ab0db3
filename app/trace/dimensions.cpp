#include "trace/dimensions.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "trace/value.hpp"

namespace warpwalk {

std::string pointText(Dim3 extent, uint32_t index) {
  const Dim3 point = extent.pointAt(index);
  if (extent.rank() == 1) return fmt::to_string(point.x);
  if (extent.rank() == 2) return fmt::format("({}, {})", point.x, point.y);
  return fmt::format("({}, {}, {})", point.x, point.y, point.z);
}

std::optional<Dim3> parsePoint(std::string_view text) {
  std::array<uint32_t, 3> point{};
  const std::vector<std::string> parts = split(text, ',');
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    const auto number = Value::parse(Scalar::U32, trim(parts[axis]));
    if (!number || axis >= point.size()) return std::nullopt;
    point[axis] = static_cast<uint32_t>(number->bits);
  }
  return Dim3{point[0], point[1], point[2]};
}

std::string withoutBrackets(std::string text) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')' || c == ' '; });
  return text;
}

std::string threadName(Dim3 block, uint32_t thread) {
  return (block.rank() == 1 ? "t" : "") + withoutBrackets(pointText(block, thread));
}

std::string extentText(Dim3 extent) {
  std::string text = fmt::to_string(extent.x);
  for (uint32_t axis = 1; axis < extent.rank(); ++axis) text += fmt::format(" x {}", extent[axis]);
  return text;
}

}  // namespace warpwalk
