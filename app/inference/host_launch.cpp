#include "inference/host_launch.hpp"

#include <algorithm>

#include "lesson/formula.hpp"
#include "source/host_lines.hpp"
#include "source/signature.hpp"

namespace warpwalk::inference {

std::vector<std::string> takeHostLaunch(lesson::LaunchFile& file, std::string_view source) {
  lesson::LaunchSpec& spec = file.launches[0];
  const auto host = source::hostLaunchIn(source, spec.kernel);
  if (!host) return {};
  if (spec.kernel.find('<') == std::string::npos) spec.kernel = host->kernel;
  for (const auto& [name, value] : host->parameters) {
    const auto whole = lesson::tryEvaluate(value, {});
    if (whole || Value::parse(Scalar::F64, value) || Value::parse(Scalar::Bool, value)) {
      file.parameters.try_emplace(name, lesson::ParameterSpec{whole ? std::to_string(*whole) : value});
    }
  }

  lesson::Names names{{"blockDim.x", 8}, {"blockDim.y", 8}, {"blockDim.z", 8}};
  for (const std::string& name : host->unknown) names[name] = 8;
  for (const source::Signature& kernel : source::kernelsIn(source)) {
    for (const source::Declarator& parameter : kernel.parameters) names[parameter.name] = 8;
  }
  // What is no formula, such as a call of the program's own function, is left to be guessed.
  std::string taken;
  const auto take = [&](std::vector<std::string>& open, const std::vector<std::string>& formulas) {
    if (!open.empty() || formulas.size() > 3 || !std::ranges::all_of(formulas, [&](const std::string& formula) {
          return lesson::tryEvaluate(formula, names).has_value();
        })) {
      return;
    }
    open = formulas;
    for (const std::string& formula : formulas) taken += formula + " ";
  };
  take(spec.formulas.block, host->block);
  take(spec.formulas.grid, host->grid);
  std::vector<std::string> shared;
  if (spec.formulas.shared.empty() && host->shared != "0") take(shared, {host->shared});
  if (!shared.empty()) spec.formulas.shared = shared[0];

  std::vector<std::string> guessed;
  const source::Tokens used = source::tokenise(taken);
  for (const std::string& name : host->unknown) {
    if (!source::has(used, name) || file.parameters.contains(name)) continue;
    // A size that the grid divides must be large enough for two blocks.
    const std::vector<std::string>& grid = spec.formulas.grid;
    const bool inBlock = std::ranges::count(spec.formulas.block, name) != 0;
    while (!inBlock && !grid.empty() && names[name] < 4096 && lesson::tryEvaluate(grid[0], names) < 2) names[name] *= 2;
    file.parameters[name].value = std::to_string(names[name]);
    guessed.push_back(name);
  }
  return guessed;
}

}  // namespace warpwalk::inference
