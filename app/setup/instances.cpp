#include "setup/instances.hpp"

#include <fmt/ranges.h>

#include "source/tokens.hpp"

namespace warpwalk::setup {

lesson::Names namesBeforeCompiling(const lesson::LaunchFile& file, const std::map<std::string, std::string>& settings) {
  lesson::Names names;
  // Twice, for a formula that names a parameter after it.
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
    const bool ours = std::ranges::any_of(argument, [&](std::string_view token) { return names.contains(token); });
    arguments.push_back(ours ? fmt::to_string(lesson::evaluate(source::joined(argument), names))
                             : source::joined(argument));
  }
  return fmt::format("{}<{}>", kernel.substr(0, open), fmt::join(arguments, ", "));
}

}  // namespace warpwalk::setup
