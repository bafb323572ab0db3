#include "source/constants.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <set>

#include "base/text.hpp"
#include "source/top_level.hpp"

namespace warpwalk::source {
namespace {

using NameSet = std::set<std::string_view>;

bool isWordOfIntegerType(std::string_view word) {
  const bool isFixedWidth = word.ends_with("_t") && (word.starts_with("int") || word.starts_with("uint"));
  return isFixedWidth || isOneOf(word, {"int", "unsigned", "signed", "long", "short", "uint", "size_t", "auto"});
}

/// The letters after an integer's digits, such as "ULL".
std::string_view suffixOfInteger(std::string_view token) { return token.substr(token.find_last_not_of("uUlL") + 1); }

/// Returns nothing for any token but an integer literal.
std::optional<int64_t> valueOfInteger(std::string_view token) {
  if (!isWord(token) || isName(token)) return std::nullopt;
  token.remove_suffix(suffixOfInteger(token).size());
  std::string digits = replaced(token, "'", "");

  int base = digits[0] == '0' ? 8 : 10;
  if (digits.size() > 2 && base == 8 && std::string_view("xXbB").find(digits[1]) != std::string_view::npos) {
    base = digits[1] == 'x' || digits[1] == 'X' ? 16 : 2;
    digits.erase(0, 2);
  }
  int64_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, base);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

std::string formulaOfValue(TokenSpan tokens) {
  std::string formula;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool isCastInBrackets = tokens[i] == "(" && i + 2 < tokens.size() && isWordOfIntegerType(tokens[i + 1]) &&
                                  tokens[i + 2] == ")" && (i == 0 || tokens[i - 1] != "sizeof");
    if (isCastInBrackets) {
      i += 2;
      continue;
    }
    if (i > 0 && !areAdjacent(tokens[i - 1], tokens[i])) formula += ' ';
    const std::optional<int64_t> number = valueOfInteger(tokens[i]);
    formula += number ? fmt::to_string(*number) : std::string(tokens[i]);
  }
  return formula;
}

/// Finds a source's definitions, and follows the names that its kernels use.
class ConstantFinder {
 public:
  explicit ConstantFinder(std::string_view source)
      : source_(source), tokens_(tokenise(source)), items_(topLevelItems(tokens_)), reached_(items_.size()) {
    for (size_t offset = source.find('\n'); offset != source.npos; offset = source.find('\n', offset + 1)) {
      lineEnds_.push_back(offset);
    }
    for (size_t item = 0; item < items_.size(); ++item) readItem(item);
  }

  SourceConstants find(const std::vector<std::string>& kernels) {
    for (const std::string& kernel : kernels) startAt(kernel);
    while (!waiting_.empty()) {
      const std::string_view name = waiting_.back();
      waiting_.pop_back();
      follow(name);
    }

    for (Found& found : found_) {
      ConstantDefinition& definition = found.definition;
      definition.isUsed = definition.isUsed || (!definition.isGlobal && reached_[found.item]);
      result_.definitions.push_back(std::move(definition));
    }
    return std::move(result_);
  }

 private:
  struct Found {
    ConstantDefinition definition;
    size_t item = 0;
    Tokens value;
  };

  [[nodiscard]] uint32_t lineOf(std::string_view token) const {
    const auto offset = static_cast<size_t>(token.data() - source_.data());
    return 1 + static_cast<uint32_t>(std::ranges::lower_bound(lineEnds_, offset) - lineEnds_.begin());
  }

  // Finding the definitions.

  void add(std::string_view name, TokenSpan value, size_t item, bool isGlobal) {
    if (value.empty()) return;
    definitionsByName_.emplace(name, found_.size());
    const std::string_view text(value.front().begin(), value.back().end());
    found_.push_back(
        {{name, text, formulaOfValue(value), lineOf(name), false, isGlobal}, item, {value.begin(), value.end()}});
  }

  /// Reads `a = 1, b{2}`, up to a semicolon or a bracket that it has not opened.
  void readDeclarators(TokenSpan tokens, size_t item) {
    size_t end = 0;
    while (end < tokens.size() && !isOneOf(tokens[end], {";", ")", "}"})) {
      end = (isOneOf(tokens[end], {"(", "[", "{"}) ? closingOf(tokens, end) : end) + 1;
    }
    // A parameter's default value is no constant.
    if (end >= tokens.size() || tokens[end] == ")") return;

    for (const TokenSpan each : splitAtCommas(tokens.first(end))) {
      if (each.size() < 3 || !isName(each[0]) || !isOneOf(each[1], {"=", "{"})) continue;
      add(each[0], each.subspan(2, each.size() - (each[1] == "=" ? 2 : 3)), item, !items_[item].function);
    }
  }

  void readItem(size_t item) {
    const TokenSpan tokens = items_[item].tokens;
    const size_t firstFound = found_.size();
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (const std::optional<Macro> macro = macroIn(tokens[i])) {
        if (!macro->parameters) add(macro->name, macro->body, item, true);
        if (macro->parameters) macroBodies_.emplace(macro->name, macro->body);
      } else if (tokens[i] == "template" && i + 1 < tokens.size() && tokens[i + 1] == "<") {
        i = closingOf(tokens, i + 1);
      } else if (tokens[i] == "enum") {
        while (i + 1 < tokens.size() && !isOneOf(tokens[i], {"{", ";", "("})) ++i;
        if (tokens[i] == "{") readDeclarators(tokens.subspan(i + 1), item);
      } else if (isWordOfIntegerType(tokens[i]) || isOneOf(tokens[i], {"const", "constexpr"})) {
        i = readDeclaration(tokens, i, item) - 1;
      }
    }
    noteDeclaredName(item);

    // In `const int half = n / 2`, n may be a variable that hides a constant.
    const NameSet variables = variablesOf(item, firstFound);
    for (size_t index = firstFound; index < found_.size(); ++index) {
      const auto isVariable = [&](std::string_view token) { return variables.contains(token); };
      if (std::ranges::any_of(found_[index].value, isVariable)) found_[index].definition.formula.clear();
    }
    variables_.push_back(variables);
  }

  /// Reads a declaration that may be of constant integers, and returns the index of the token after its type.
  size_t readDeclaration(TokenSpan tokens, size_t first, size_t item) {
    bool isConstant = false;
    bool isInteger = false;
    size_t end = first;
    for (; end < tokens.size(); ++end) {
      const bool saysConstant = isOneOf(tokens[end], {"const", "constexpr"});
      const bool saysInteger = isWordOfIntegerType(tokens[end]);
      if (!saysConstant && !saysInteger && !isOneOf(tokens[end], {"static", "inline", "std", ":", "__device__"})) break;
      isConstant = isConstant || saysConstant;
      isInteger = isInteger || saysInteger;
    }
    if (isConstant && isInteger) readDeclarators(tokens.subspan(end), item);
    return end;
  }

  /// Notes the name by which code can reach a function, a type or a device variable.
  void noteDeclaredName(size_t item) {
    const TopLevelItem& declared = items_[item];
    const TokenSpan tokens = declared.tokens;
    if (declared.function) {
      itemsByName_.emplace(declared.function->name, item);
      return;
    }
    for (size_t i = 1; i < declared.head().size(); ++i) {
      const bool isType = isOneOf(tokens[i - 1], {"struct", "class", "union", "using"});
      if (isName(tokens[i]) && (isType || (i + 1 < tokens.size() && tokens[i + 1] == "["))) {
        itemsByName_.emplace(tokens[i], item);
      }
    }
  }

  /// The parameters and the integer variables of a function. Its constants are those from `firstFound` on.
  [[nodiscard]] NameSet variablesOf(size_t item, size_t firstFound) const {
    NameSet names;
    if (!items_[item].function) return names;
    const TokenSpan tokens = items_[item].tokens;
    for (size_t i = 1; i < tokens.size(); ++i) {
      const bool isDeclared = isWordOfIntegerType(tokens[i - 1]) || isOneOf(tokens[i - 1], {"float", "double"});
      if (isDeclared && isName(tokens[i]) && !isWordOfIntegerType(tokens[i])) names.insert(tokens[i]);
    }
    for (const Declarator& parameter : items_[item].function->parameters) names.insert(parameter.name);
    for (size_t index = firstFound; index < found_.size(); ++index) names.erase(found_[index].definition.name);
    return names;
  }

  // Following the uses.

  void startAt(std::string_view kernel) {
    std::string_view name = trim(kernel.substr(0, kernel.find('<')));
    name = name.substr(name.rfind(':') + 1);

    bool isHere = false;
    for (size_t item = 0; item < items_.size(); ++item) {
      const std::optional<Signature>& function = items_[item].function;
      if (!function || !function->kernel || (!name.empty() && function->name != name)) continue;
      isHere = true;
      reach(item);
      for (const Declarator& parameter : function->parameters) result_.parameters.push_back(parameter.name);
      if (!function->templateParameters.empty()) readTemplateArguments(function->name);
    }
    if (isHere) return;
    for (const Found& found : found_) {
      if (found.definition.isGlobal) use(found.definition.name);
    }
  }

  /// A constant that a launch passes as a template argument counts as used, even if it is local to the host code.
  void readTemplateArguments(std::string_view kernel) {
    const TokenSpan tokens = tokens_;
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i] != kernel || tokens[i + 1] != "<") continue;
      const size_t close = closingOf(tokens, i + 1);
      if (close + 1 >= tokens.size() || tokens[close + 1] != "<<<") continue;

      const TokenSpan arguments = tokens.subspan(i + 2, close - i - 2);
      for (const std::string_view token : arguments) {
        const auto [first, last] = definitionsByName_.equal_range(token);
        for (auto each = first; each != last; ++each) found_[each->second].definition.isUsed = true;
        use(token);
      }
      if (!result_.templateArguments.empty()) continue;
      for (const TokenSpan argument : splitAtCommas(arguments, true)) {
        result_.templateArguments.push_back(joined(argument));
      }
    }
  }

  void use(std::string_view token) {
    if (isName(token) && used_.insert(token).second) waiting_.push_back(token);
  }

  void reach(size_t item) {
    if (reached_[item]) return;
    reached_[item] = true;

    NameSet own = variables_[item];
    for (const Found& found : found_) {
      if (found.item == item && !found.definition.isGlobal) own.insert(found.definition.name);
    }
    const TokenSpan tokens = items_[item].tokens;
    bool declaresShared = false;
    for (size_t i = 1; i < tokens.size(); ++i) {
      declaresShared = tokens[i] == "__shared__" || (declaresShared && tokens[i] != ";");
      if (declaresShared && isName(tokens[i])) result_.sharedNames.push_back(tokens[i]);

      if (isDirective(tokens[i]) && !macroIn(tokens[i])) {
        for (const std::string_view word : tokenise(tokens[i].substr(1))) use(word);
      } else if (const std::optional<int64_t> number = valueOfInteger(tokens[i])) {
        result_.numbers.push_back({tokens[i], *number, lineOf(tokens[i]), isOneOf(tokens[i - 1], {"%", "&"})});
      } else if (tokens[i - 1] != "." && !own.contains(tokens[i])) {
        use(tokens[i]);
      }
    }
  }

  void follow(std::string_view name) {
    const auto [firstItem, lastItem] = itemsByName_.equal_range(name);
    for (auto each = firstItem; each != lastItem; ++each) {
      const std::optional<Signature>& function = items_[each->second].function;
      if (!function || (!function->kernel && function->name != "main")) reach(each->second);
    }

    const auto [firstMacro, lastMacro] = macroBodies_.equal_range(name);
    for (auto each = firstMacro; each != lastMacro; ++each) {
      for (const std::string_view token : each->second) use(token);
    }

    const auto [first, last] = definitionsByName_.equal_range(name);
    for (auto each = first; each != last; ++each) {
      Found& found = found_[each->second];
      if (!found.definition.isGlobal) continue;
      found.definition.isUsed = true;
      for (const std::string_view token : found.value) use(token);
    }
  }

  std::string_view source_;
  Tokens tokens_;
  std::vector<TopLevelItem> items_;
  std::vector<size_t> lineEnds_;
  std::vector<NameSet> variables_;  ///< For each item.
  std::vector<Found> found_;
  std::multimap<std::string_view, size_t> definitionsByName_;
  std::multimap<std::string_view, size_t> itemsByName_;
  std::multimap<std::string_view, Tokens> macroBodies_;  ///< Of the macros that have parameters.

  std::vector<bool> reached_;  ///< For each item.
  NameSet used_;
  Tokens waiting_;  ///< The used names that have not been followed yet.
  SourceConstants result_;
};

/// A number that has the type of the text that it replaces, as far as that text's suffixes show.
std::string literalFor(const Replacement& replacement) {
  std::string_view suffix;
  for (const std::string_view token : tokenise(replacement.text)) {
    if (valueOfInteger(token) && suffixOfInteger(token).size() > suffix.size()) suffix = suffixOfInteger(token);
  }
  const std::string literal = fmt::format("{}{}", replacement.value, suffix);
  return replacement.value < 0 ? "(" + literal + ")" : literal;
}

}  // namespace

SourceConstants constantsOf(std::string_view source, const std::vector<std::string>& kernels) {
  return ConstantFinder(source).find(kernels);
}

std::string withValues(std::string_view source, std::vector<Replacement> replacements) {
  std::ranges::stable_sort(replacements, {}, [](const Replacement& each) { return each.text.data(); });
  std::string text;
  size_t copied = 0;
  for (const Replacement& replacement : replacements) {
    const auto first = static_cast<size_t>(replacement.text.data() - source.data());
    if (first < copied) continue;
    text += source.substr(copied, first - copied);
    copied = first + replacement.text.size();

    // A value that spans lines leaves their ends behind, and a macro's backslashes.
    std::string blank(replacement.text);
    std::ranges::replace_if(blank, [](char c) { return c != '\n' && c != '\r' && c != '\\'; }, ' ');
    const size_t room = std::min(blank.find_first_not_of(' '), blank.size());

    // A longer number first takes the spaces around the equals sign.
    const std::string literal = literalFor(replacement);
    size_t lacking = literal.size() - std::min(room, literal.size());
    for (; lacking > 0 && (text.ends_with("= ") || text.ends_with("  ")); --lacking) text.pop_back();
    if (lacking > 0 && text.ends_with(" =")) text.erase(text.size() - 2, 1);
    text += literal + blank.substr(std::min(room, literal.size()));
  }
  return text.append(source.substr(copied));
}

}  // namespace warpwalk::source
