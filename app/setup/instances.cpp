#include "setup/instances.hpp"

#include <fmt/ranges.h>

#include "source/tokens.hpp"

namespace warpwalk::setup {

lesson::Names namesBeforeCompiling(const lesson::LaunchFile& file, const std::map<std::string, std::string>& settings) {
  lesson::Names names;
  // The second pass evaluates formulas that use a parameter which comes later in the map.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [name, parameter] : file.parameters) {
      const auto value = lesson::tryEvaluate(settings.contains(name) ? settings.at(name) : parameter.value, names);
      if (value) names[name] = *value;
    }
  }
  return names;
}

std::string instanceOf(const std::string& kernel, const lesson::Names& names) {
  const size_t open = kernel.find('<');
  if (open == std::string::npos || !kernel.ends_with('>')) return kernel;

  const source::Tokens tokens = source::tokenise(std::string_view(kernel).substr(open + 1, kernel.size() - open - 2));
  std::vector<std::string> arguments;
  for (const source::TokenSpan argument : source::splitAtCommas(tokens, true)) {
    const std::string text = source::joined(argument);
    const bool isFormula = std::ranges::any_of(argument, [&](std::string_view token) { return names.contains(token); });
    arguments.push_back(isFormula ? fmt::to_string(lesson::evaluate(text, names)) : text);
  }
  return fmt::format("{}<{}>", kernel.substr(0, open), fmt::join(arguments, ", "));
}

}  // namespace warpwalk::setup
