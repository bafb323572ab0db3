#include "inference/name_hints.hpp"

#include <algorithm>
#include <cctype>

namespace warpwalk::inference {
namespace {

/// Whether a name contains one of these lower-case parts, in any case.
bool nameHas(std::string name, std::initializer_list<std::string_view> parts) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

}  // namespace

std::optional<std::string> conventionalValue(const Parameter& parameter, const KernelTraits& traits) {
  const std::string& name = parameter.name;
  if (parameter.type == Scalar::Bool) return "true";
  if (isFloat(parameter.type)) return nameHas(name, {"eps", "tol"}) ? "0.001" : "2";

  // These integers may steer an index or a loop, but they are not the size of the problem.
  if (nameHas(name, {"iter", "steps", "rounds", "repeat", "channel", "mask", "filter", "kernel", "window"})) return "3";
  if (nameHas(name, {"start", "begin", "first", "base"})) return "0";
  if (nameHas(name, {"offset", "shift", "step", "radius", "halo", "pad", "inc"})) return "1";
  if (nameHas(name, {"stride"}) && traits.rank == 1) return "1";

  // Any other integer is a size if it is used like one or named like one.
  const bool namedLikeSize =
      name == "n" || name == "N" || nameHas(name, {"size", "len", "num", "count", "width", "height", "rows", "cols"});
  if (namedLikeSize || traits.steering.contains(name)) return std::nullopt;
  return "3";
}

bool soundsLikeSizeAlong(uint32_t axis, const std::string& name) {
  return axis == 0 ? nameHas(name, {"width", "col"}) : nameHas(name, {"height", "row"});
}

bool soundsLikeResult(const std::string& name) {
  return nameHas(name, {"out", "res", "sum", "hist", "count", "total"}) || name == "c" || name == "C";
}

}  // namespace warpwalk::inference
