#include "engine/following.hpp"

#include <fmt/ranges.h>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/formula.hpp"
#include "setup/instances.hpp"
#include "source/signature.hpp"

namespace warpwalk::engine {
namespace {

/// Returns the launch's kernel with the name in place of its template argument, and that argument's value.
std::optional<std::pair<std::string, int64_t>> withTemplateArgument(const std::string& name, const std::string& kernel,
                                                                    const Recording& recording) {
  std::vector<std::string> arguments = setup::templateArgumentsOf(kernel);
  const std::string plainName = kernel.substr(0, kernel.find('<'));
  for (const source::Signature& signature : setup::templatesIn(recording.sources)) {
    const std::vector<source::Declarator>& parameters = signature.templateParameters;
    const auto index =
        static_cast<size_t>(std::ranges::find(parameters, name, &source::Declarator::name) - parameters.begin());
    if (index == parameters.size() || signature.name != plainName.substr(plainName.rfind(':') + 1)) continue;

    while (arguments.size() <= index) arguments.push_back(parameters[arguments.size()].defaultValue);
    const int64_t value = lesson::tryEvaluate(std::exchange(arguments[index], name), {}).value_or(0);
    return std::pair(fmt::format("{}<{}>", plainName, fmt::join(arguments, ", ")), value);
  }
  return std::nullopt;
}

/// Rewrites one side of a grid whose blocks were `value` wide.
std::string sideOfGrid(const std::string& formula, const std::string& name, int64_t value) {
  if (Value::parse(Scalar::U32, formula)) return fmt::format("({0} * {1} + {2} - 1) / {2}", formula, value, name);
  return source::withTokenReplaced(source::withTokenReplaced(formula, fmt::to_string(value), name),
                                   fmt::to_string(value - 1), fmt::format("({} - 1)", name));
}

}  // namespace

protocol::LaunchChoice launchFollowing(const std::string& name, uint32_t launch, const lesson::LaunchFile& file,
                                       const Recording& recording) {
  const lesson::LaunchSpec& spec = file.launches[launch];
  const Program& program = recording.launches[launch].launch.program;
  protocol::LaunchChoice following;

  int64_t value = 0;
  if (const auto constant = std::ranges::find(recording.constants, name, &Constant::name);
      constant != recording.constants.end()) {
    value = constant->value;
  } else if (std::ranges::count(recording.settings, name, &Setting::name) != 0) {
    return following;
  } else if (const auto argument = withTemplateArgument(name, spec.kernel, recording)) {
    std::tie(following.kernel, value) = *argument;
  } else {
    fail("{} has no parameter, macro, constant or template argument named '{}'", program.name, name);
  }

  const bool isSideOfTile = std::ranges::any_of(program.sharedArrays, [&](const Array& array) {
    return std::ranges::count(array.shape, static_cast<uint64_t>(value)) != 0;
  });
  LaunchFormulas formulas = spec.formulas;
  if (!isSideOfTile || recording.isGuessed("block") || std::ranges::count(formulas.block, fmt::to_string(value)) == 0) {
    return following;
  }

  for (size_t axis = 0; axis < formulas.block.size(); ++axis) {
    if (formulas.block[axis] != fmt::to_string(value)) continue;
    formulas.block[axis] = name;
    if (axis < formulas.grid.size()) formulas.grid[axis] = sideOfGrid(formulas.grid[axis], name, value);
  }
  following.block = fmt::to_string(fmt::join(formulas.block, ","));
  if (!recording.isGuessed("grid")) following.grid = fmt::to_string(fmt::join(formulas.grid, ","));
  return following;
}

}  // namespace warpwalk::engine
