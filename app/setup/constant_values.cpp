#include "setup/constant_values.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "source/tokens.hpp"

namespace warpwalk::setup {
namespace {

/// Splits "TILE=16", as it follows -D.
std::pair<std::string, std::string> nameAndValueOf(const std::string& define) {
  const size_t equals = define.find('=');
  return {define.substr(0, equals), equals == define.npos ? "" : define.substr(equals + 1)};
}

/// Finds the first place at which the kernels write out the number that `name` spells. Returns null if there is none.
const source::WrittenNumber* writtenNumber(const source::SourceConstants& found, const std::string& name) {
  const auto number =
      std::ranges::find(found.numbers, name, [](const auto& each) { return fmt::to_string(each.value); });
  return number != found.numbers.end() ? &*number : nullptr;
}

}  // namespace

ConstantValues::ConstantValues(const SourceFile& source, const std::vector<std::string>& kernels,
                               std::vector<std::string> defines, Reach reach)
    : source_(source), found_(source::constantsOf(source.text, kernels)), defines_(std::move(defines)), reach_(reach) {
  for (const std::string& define : defines_) {
    const auto [name, formula] = nameAndValueOf(define);
    if (const auto value = lesson::tryEvaluate(formula, defined_)) defined_[name] = *value;
  }
  written_ = evaluate({});

  // Of several definitions of a name, the first that the kernels use is meant.
  for (const bool wantsUsed : {true, false}) {
    for (size_t index = 0; index < written_.size(); ++index) {
      const source::ConstantDefinition& definition = found_.definitions[index];
      if (written_[index] && definition.isUsed == wantsUsed && isInReach(definition)) {
        chosen_.try_emplace(definition.name, index);
      }
    }
  }
}

bool ConstantValues::isInReach(const source::ConstantDefinition& definition) const {
  if (reach_ == Reach::WholeProgram) return true;
  return definition.isUsed && std::ranges::count(found_.parameters, definition.name) == 0;
}

const source::ConstantDefinition* ConstantValues::definitionOf(std::string_view name) const {
  return chosen_.contains(name) ? &found_.definitions[chosen_.at(name)] : nullptr;
}

bool ConstantValues::has(const std::string& name) const {
  return definitionOf(name) != nullptr || (reach_ == Reach::Kernels && writtenNumber(found_, name) != nullptr);
}

bool ConstantValues::takesValue(size_t index) const {
  // Host code often repeats a kernel's constant, and each branch of an #if may define a macro.
  const source::ConstantDefinition& definition = found_.definitions[index];
  const source::ConstantDefinition* meant = definitionOf(definition.name);
  if (meant == nullptr) return false;
  return written_[index] == written_[chosen_.at(definition.name)] || (definition.isGlobal && meant->isGlobal);
}

ConstantValues::Values ConstantValues::evaluate(const lesson::Names& given) const {
  // A macro may use one that comes after it, so there are further passes while they help.
  constexpr int kMostPasses = 8;
  Values values(found_.definitions.size());
  lesson::Names names = defined_;
  bool progressed = true;
  for (int pass = 0; pass < kMostPasses && std::exchange(progressed, false); ++pass) {
    for (size_t index = 0; index < values.size(); ++index) {
      const source::ConstantDefinition& definition = found_.definitions[index];
      const std::string name(definition.name);
      if (!values[index]) {
        if (given.contains(name) && takesValue(index)) {
          values[index] = given.at(name);
        } else {
          values[index] = defined_.contains(name) ? defined_.at(name) : lesson::tryEvaluate(definition.formula, names);
        }
        progressed = progressed || values[index];
      }

      // The host's local constants do not hide the global ones from the kernels.
      if (values[index] && (definition.isGlobal || definition.isUsed || !names.contains(name))) {
        names[name] = *values[index];
      }
    }
  }
  return values;
}

lesson::Names ConstantValues::numbersOf(const GivenValues& given) const {
  lesson::Names names;
  for (const auto& [name, index] : chosen_) names[std::string(name)] = written_[index].value_or(0);

  // Plain numbers come first, so that formulas such as `2 * TILE` see them.
  lesson::Names numbers;
  for (const auto& [name, text] : given) {
    const std::optional<int64_t> number = has(name) ? lesson::tryEvaluate(text, {}) : std::nullopt;
    if (number) numbers[name] = *number;
    if (number && chosen_.contains(name)) names[name] = *number;
  }
  for (const auto& [name, text] : given) {
    if (!has(name) || numbers.contains(name)) continue;
    const std::optional<int64_t> number = lesson::tryEvaluate(text, names);
    if (!number) failIn(text, "{} takes a whole number or a formula of the constants, not '{}'", name, text);
    numbers[name] = *number;
  }
  return numbers;
}

std::string ConstantValues::textWith(const GivenValues& given) const {
  const lesson::Names numbers = numbersOf(given);
  std::vector<source::Replacement> replacements;
  for (size_t index = 0; index < written_.size(); ++index) {
    const source::ConstantDefinition& definition = found_.definitions[index];
    const auto number = numbers.find(definition.name);
    if (number != numbers.end() && takesValue(index)) replacements.push_back({definition.value, number->second});
  }
  for (const source::WrittenNumber& written : found_.numbers) {
    const auto number = numbers.find(fmt::to_string(written.value));
    if (number != numbers.end()) replacements.push_back({written.text, number->second});
  }
  return source::withValues(source_.text, std::move(replacements));
}

std::vector<std::string> ConstantValues::definesWith(const GivenValues& given) const {
  const lesson::Names numbers = numbersOf(given);
  std::vector<std::string> defines = defines_;
  for (std::string& define : defines) {
    const std::string name = nameAndValueOf(define).first;
    if (numbers.contains(name)) define = fmt::format("{}={}", name, numbers.at(name));
  }
  return defines;
}

std::vector<Constant> ConstantValues::listWith(const GivenValues& given) const {
  const lesson::Names numbers = numbersOf(given);
  const Values values = evaluate(numbers);

  // Only the preprocessor knows which of a macro's differing definitions counts.
  std::set<std::string_view> uncertain;
  for (size_t index = 0; index < values.size(); ++index) {
    const std::string_view name = found_.definitions[index].name;
    if (takesValue(index) && values[index] != values[chosen_.at(name)]) uncertain.insert(name);
  }

  std::vector<Constant> constants;
  for (size_t index = 0; index < values.size(); ++index) {
    const source::ConstantDefinition& definition = found_.definitions[index];
    const bool isMeant = definitionOf(definition.name) == &definition;
    if (!isMeant || !values[index] || (!definition.isUsed && !numbers.contains(definition.name))) continue;

    const source::Tokens tokens = source::tokenise(definition.formula);
    const auto isUncertain = [&](std::string_view token) { return uncertain.contains(token); };
    if (isUncertain(definition.name) || std::ranges::any_of(tokens, isUncertain)) {
      uncertain.insert(definition.name);
      continue;
    }
    constants.push_back({.name = std::string(definition.name),
                         .place = {source_.name, definition.line},
                         .value = *values[index],
                         .inSource = written_[index].value_or(0),
                         .derived = !lesson::tryEvaluate(definition.formula, {})});
  }

  for (const auto& [name, value] : numbers) {
    if (const source::WrittenNumber* number = writtenNumber(found_, name)) {
      constants.push_back({name, {source_.name, number->line}, value, number->value});
    }
  }
  return constants;
}

}  // namespace warpwalk::setup
