#include "setup/instances.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "source/tokens.hpp"

namespace warpwalk::setup {
namespace {

/// Values for a template's numbers that suit each other in a tiled product.
struct TemplateNumbers {
  int blockSide;
  int depth;
  int warpRows;
  int warpColumns;
  int threadSide;
  int threads;
  int other;  ///< For a number whose name does not tell what it is.
};

constexpr std::array<TemplateNumbers, kMostInstances> kTemplateNumbers{{{32, 8, 32, 16, 4, 64, 8},
                                                                        {64, 16, 32, 32, 4, 128, 32},
                                                                        {128, 16, 64, 64, 8, 128, 256},
                                                                        {16, 16, 16, 16, 2, 256, 2}}};

/// Chooses among the numbers by a name such as `BM`, `BLOCK_SIZE_K` or `THREAD_TILE_N`.
int numberFor(std::string_view name, const TemplateNumbers& numbers) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c != '_') letters += static_cast<char>(std::tolower(c));
  }
  if (letters.find("threads") != std::string::npos) return numbers.threads;
  if (letters.starts_with('w') && letters.ends_with("iter")) return 1;

  if (letters.size() > 1 && letters.starts_with("tile")) letters.replace(0, 4, "b");
  for (const auto& [word, initial] :
       {std::pair("block", "b"), {"warp", "w"}, {"thread", "t"}, {"size", ""}, {"tile", ""}}) {
    letters = replaced(letters, word, initial);
  }
  if (letters == "bm" || letters == "bn") return numbers.blockSide;
  if (letters == "bk") return numbers.depth;
  if (letters == "wm") return numbers.warpRows;
  if (letters == "wn") return numbers.warpColumns;
  return letters == "tm" || letters == "tn" ? numbers.threadSide : numbers.other;
}

}  // namespace

std::vector<source::Signature> templatesIn(const std::vector<SourceFile>& files) {
  std::vector<source::Signature> templates;
  for (const SourceFile& file : files) {
    std::ranges::copy_if(source::kernelsIn(file.text), std::back_inserter(templates),
                         [](const source::Signature& kernel) { return !kernel.templateParameters.empty(); });
  }
  return templates;
}

std::vector<std::string> guessInstances(const source::Signature& kernel, std::string_view source) {
  std::vector<std::string> instances;
  for (TemplateNumbers numbers : kTemplateNumbers) {
    // In code for warps, a number is likely to be a block's size or a row's length.
    if (instances.empty() && source.find("__shfl") != std::string_view::npos) numbers.other = 2 * kWarpSize;
    // With no tiles to suit, a small block is easier to read.
    if (kernel.templateParameters.size() <= 3) numbers.threads = numbers.other;

    std::vector<std::string> arguments;
    for (const auto& parameter : kernel.templateParameters) {
      if (!parameter.defaultValue.empty()) break;
      if (parameter.isType()) {
        arguments.emplace_back("float");
      } else {
        arguments.push_back(parameter.type == "bool" ? "true" : fmt::to_string(numberFor(parameter.name, numbers)));
      }
    }
    std::string instance = fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", "));
    if (std::ranges::count(instances, instance) == 0) instances.push_back(std::move(instance));
  }
  return instances;
}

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

std::vector<std::string> templateArgumentsOf(const std::string& kernel) {
  const size_t open = kernel.find('<');
  if (open == std::string::npos || !kernel.ends_with('>')) return {};

  const source::Tokens tokens = source::tokenise(std::string_view(kernel).substr(open + 1, kernel.size() - open - 2));
  std::vector<std::string> arguments;
  for (const source::TokenSpan argument : source::splitAtCommas(tokens, true)) {
    arguments.push_back(source::joined(argument));
  }
  return arguments;
}

std::string instanceOf(const std::string& kernel, const lesson::Names& names) {
  std::vector<std::string> arguments = templateArgumentsOf(kernel);
  if (arguments.empty()) return kernel;

  for (std::string& argument : arguments) {
    const auto isKnown = [&](std::string_view token) { return names.contains(token); };
    if (std::ranges::any_of(source::tokenise(argument), isKnown)) {
      argument = fmt::to_string(lesson::evaluate(argument, names));
    }
  }
  return fmt::format("{}<{}>", kernel.substr(0, kernel.find('<')), fmt::join(arguments, ", "));
}

}  // namespace warpwalk::setup
