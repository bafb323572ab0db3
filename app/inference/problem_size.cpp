#include "inference/problem_size.hpp"

#include <algorithm>

#include "setup/setup.hpp"
#include "source/tokens.hpp"

namespace warpwalk::inference {

std::vector<std::string> ProblemSize::parameters() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : recording_.settings) {
    const auto isIn = [&](const std::string& formula) { return source::has(source::tokenise(formula), name); };
    const bool sizesBuffer = std::ranges::any_of(
        file_.buffers, [&](const auto& buffer) { return std::ranges::any_of(buffer.second.shape, isIn); });
    const bool shapesKernel = std::ranges::any_of(file_.launches, [&](const lesson::LaunchSpec& launch) {
      return isIn(launch.kernel) || isIn(launch.formulas.shared) || std::ranges::any_of(launch.formulas.block, isIn);
    });
    // A parameter that is itself a formula follows the others.
    if (sizesBuffer && !shapesKernel && Value::parse(Scalar::U64, file_.parameters.at(name).value)) {
      names.push_back(name);
    }
  }
  return names;
}

double ProblemSize::lengthAt(const protocol::Sizes& sizes, const Array& buffer) const {
  lesson::Names names = lesson::namesOf(recording_.settings, &recording_.launches[0].launch);
  for (const auto& [name, formula] : sizes) names[name] = lesson::evaluate(formula, names);

  const auto spec = file_.buffers.find(buffer.name);
  if (spec == file_.buffers.end()) return 0;
  double length = 1;
  for (const std::string& formula : spec->second.shape) length *= static_cast<double>(lesson::evaluate(formula, names));
  return length;
}

double ProblemSize::bytesAt(const protocol::Sizes& sizes) const {
  double bytes = 0;
  for (const Array& buffer : recording_.kernels().buffers) bytes += lengthAt(sizes, buffer) * buffer.element.size;
  return bytes;
}

protocol::Sizes ProblemSize::reaching(uint64_t elements, const std::vector<std::string>& names) const {
  if (names.empty()) return {};
  const lesson::Names recorded = lesson::namesOf(recording_.settings);
  protocol::Sizes sizes;
  const auto hasGrownEnough = [&](const Array& buffer) {
    const double length = lengthAt(sizes, buffer);
    return length >= static_cast<double>(elements) && length > lengthAt({}, buffer);
  };

  for (int64_t side = 1; side <= INT32_MAX; side *= 2) {
    for (const std::string& name : names) sizes[name] = std::to_string(std::max(side, recorded.at(name)));
    if (std::ranges::any_of(recording_.kernels().buffers, hasGrownEnough)) return sizes;
  }
  return {};
}

}  // namespace warpwalk::inference
