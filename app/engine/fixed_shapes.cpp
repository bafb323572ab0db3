#include "engine/fixed_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

/// The largest block, up to a usual size, that divides a length.
uint64_t blockDividing(uint64_t length) {
  constexpr uint64_t kUsualBlock = 256;
  uint64_t threads = std::min(length, kUsualBlock);
  while (length % threads != 0) --threads;
  return threads;
}

/// Writes fixed shapes into a launch file, one buffer at a time. The first buffer to settle a parameter decides it.
class ShapeFixer {
 public:
  ShapeFixer(lesson::LaunchFile& file, const std::set<std::string>& settings, const setup::Build& build)
      : file_(file), settings_(settings), build_(build) {}

  void fix(const std::string& buffer, Shape shape) {
    const std::vector<std::string> formulas = file_.buffers[buffer].shape;
    if (shape.size() == 1 && formulas.size() > 1) shape = matrixShapeFor(shape[0], formulas).value_or(shape);

    if (formulas.size() == shape.size()) {
      for (size_t axis = 0; axis < shape.size(); ++axis) setIfFree(formulas[axis], shape[axis]);
    } else if (formulas.size() == 1) {
      setIfFree(formulas[0], volumeOf(shape));
    }

    std::vector<std::string>& fixed = file_.buffers[buffer].shape;
    fixed.clear();
    for (const uint64_t length : shape) fixed.push_back(fmt::to_string(length));
  }

  /// The parameters that took their values from a buffer.
  [[nodiscard]] const std::vector<std::string>& followers() const { return followers_; }

 private:
  /// Whether a formula is just a parameter, which neither the user nor an earlier buffer has set.
  [[nodiscard]] bool isFree(const std::string& formula) const {
    return file_.parameters.contains(formula) && !settings_.contains(formula) &&
           std::ranges::count(followers_, formula) == 0;
  }

  /// Makes a formula such as `n`, `3 * n` or `rows + 1` have this value, if just one of its parameters is free.
  void setIfFree(const std::string& formula, uint64_t value) {
    const auto set = [&](const std::string& name, int64_t to) {
      file_.parameters[name].value = fmt::to_string(to);
      followers_.push_back(name);
    };
    const auto length = static_cast<int64_t>(value);
    if (isFree(formula)) return set(formula, length);

    lesson::Names names = lesson::namesOf(setup::settingsOf(file_, build_));
    std::vector<std::string> free;
    for (const auto& [name, old] : names) {
      lesson::Names without = names;
      without.erase(name);
      if (isFree(name) && !lesson::tryEvaluate(formula, without)) free.push_back(name);
    }
    if (free.size() != 1) return;

    // Lengths grow with their parameters, so bisection finds the largest value that is not too large.
    int64_t& found = names[free[0]] = 0;
    for (int64_t step = int64_t{1} << 30; step > 0; step /= 2) {
      found += step;
      if (lesson::tryEvaluate(formula, names).value_or(INT64_MAX) > length) found -= step;
    }
    if (lesson::tryEvaluate(formula, names) == length) set(free[0], found);
  }

  /// Arranges a flat list of elements as a matrix with these sides. The sides that are still open all get the same
  /// length, as those of a square matrix do. Returns nothing if the elements do not fill such a matrix exactly.
  [[nodiscard]] std::optional<Shape> matrixShapeFor(uint64_t elements, const std::vector<std::string>& sides) const {
    const lesson::Names names = lesson::namesOf(setup::settingsOf(file_, build_));
    const auto isOpen = [&](const std::string& side) { return isFree(side) || !names.contains(side); };

    uint64_t knownVolume = 1;
    uint32_t openSides = 0;
    for (const std::string& side : sides) {
      if (isOpen(side)) {
        ++openSides;
      } else {
        knownVolume *= std::max<int64_t>(names.at(side), 1);
      }
    }
    const double openVolume = static_cast<double>(elements) / static_cast<double>(knownVolume);
    const int64_t openLength = openSides == 0 ? 0 : std::llround(std::pow(openVolume, 1.0 / openSides));

    Shape shape;
    for (const std::string& side : sides) shape.push_back(isOpen(side) ? openLength : names.at(side));
    if (volumeOf(shape) != elements) return std::nullopt;
    return shape;
  }

  lesson::LaunchFile& file_;
  const std::set<std::string>& settings_;
  const setup::Build& build_;
  std::vector<std::string> followers_;
};

}  // namespace

void fitLaunchToShapes(lesson::LaunchFile& file, const FixedShapes& shapes, const std::vector<std::string>& guessed,
                       const Program& program) {
  LaunchFormulas& launch = file.launches[0].formulas;
  const bool gridIsFree = std::ranges::count(guessed, "grid") != 0;
  // A static shared array ties the kernel to the block that was guessed for it.
  const bool blockIsFree =
      std::ranges::count(guessed, "block") != 0 && std::ranges::all_of(program.sharedArrays, &Array::dynamic);

  for (const auto& [name, shape] : shapes) {
    const std::vector<std::string>& formulas = file.buffers[name].shape;
    const uint64_t length = volumeOf(shape);
    if (formulas.size() != 1 || length == 0) continue;

    if (formulas[0] == "blockDim.x" && blockIsFree) launch.block = {fmt::to_string(length)};
    if (formulas[0] == "gridDim.x * blockDim.x" && gridIsFree) {
      // Such a kernel has no guard, so the launch should have exactly one thread for each element.
      const auto block = Value::parse(Scalar::U32, launch.block[0]);
      if (blockIsFree && block && length % block->bits != 0) launch.block = {fmt::to_string(blockDividing(length))};
      launch.grid = {fmt::format("({} + blockDim.x - 1) / blockDim.x", length)};
    }
  }
}

std::vector<std::string> fixShapes(lesson::LaunchFile& file, const FixedShapes& shapes,
                                   const std::set<std::string>& settings, const setup::Build& build) {
  // A flat list for a matrix comes last, when the other buffers have settled what they can of its sides.
  std::vector<std::string> buffers;
  for (const auto& [name, shape] : shapes) buffers.push_back(name);
  const auto hasEveryDimension = [&](const std::string& name) {
    return shapes.at(name).size() >= file.buffers[name].shape.size();
  };
  std::ranges::stable_partition(buffers, hasEveryDimension);

  ShapeFixer fixer(file, settings, build);
  for (const std::string& name : buffers) fixer.fix(name, shapes.at(name));
  return fixer.followers();
}

}  // namespace warpwalk::engine
