#include "source/serial_part.hpp"

#include <set>
#include <utility>

#include "source/top_level.hpp"

namespace warpwalk::source {
namespace {

/// Returns the name of the function or macro that an item defines. It is empty for any other item.
std::string_view nameDefinedBy(const TopLevelItem& item) {
  if (item.function) return item.function->name;
  const std::optional<Macro> macro = macroIn(item.tokens[0]);
  return macro ? macro->name : "";
}

/// Whether an item is kept whatever the others use. Types, constants and operators are.
bool isAlwaysKept(const TopLevelItem& item, const std::vector<std::string>& serialNames) {
  if (has(item.head(), "__global__")) return false;
  const std::string_view name = nameDefinedBy(item);
  const bool isSerial = name == "serial" || name.ends_with("_serial") || std::ranges::count(serialNames, name) != 0;
  return name.empty() || isSerial || has(item.head(), "operator");
}

/// Whether an item only declares a function, which is no use of it.
bool isPrototype(const TopLevelItem& item) {
  const TokenSpan tokens = item.tokens;
  const bool endsLikeOne = tokens.size() > 2 && tokens.back() == ";" && tokens[tokens.size() - 2] == ")";
  return endsLikeOne && has(tokens, "__device__") && !has(tokens, "=");
}

/// Says of each item whether a serial version needs it.
std::vector<bool> neededItems(const std::vector<TopLevelItem>& items, const std::vector<std::string>& serialNames) {
  std::vector<bool> needed(items.size());
  std::set<std::string_view> usedNames;
  for (bool grew = true; std::exchange(grew, false);) {
    for (size_t index = 0; index < items.size(); ++index) {
      const TopLevelItem& item = items[index];
      const bool isUsed = usedNames.contains(nameDefinedBy(item)) && !has(item.head(), "__global__");
      if (needed[index] || (!isUsed && !isAlwaysKept(item, serialNames))) continue;

      needed[index] = grew = true;
      if (isPrototype(item)) continue;
      for (const std::string_view token : item.tokens) {
        for (const std::string_view word : isDirective(token) ? tokenise(token.substr(1)) : Tokens{token}) {
          usedNames.insert(word);
        }
      }
    }
  }
  return needed;
}

/// Returns what is to stand for the spaces and comments between two tokens.
std::string withoutComments(std::string_view gap) {
  const size_t lineEnd = gap.rfind('\n');
  if (lineEnd == gap.npos) return gap.empty() ? "" : " ";
  const std::string_view lastLine = gap.substr(lineEnd);
  return std::string(lastLine.substr(0, lastLine.find_first_not_of("\n \t")));
}

}  // namespace

std::string serialPartOf(std::string_view source, const std::vector<std::string>& names) {
  const Tokens tokens = tokenise(source);
  const std::vector<TopLevelItem> items = topLevelItems(tokens);
  const std::vector<bool> needed = neededItems(items, names);

  std::vector<bool> isDropped(tokens.size());
  for (size_t index = 0; index < items.size(); ++index) {
    const TokenSpan own = items[index].tokens;
    if (!needed[index]) std::fill_n(isDropped.begin() + (own.data() - tokens.data()), own.size(), true);
  }

  std::string text;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (isDropped[index]) continue;
    if (!text.empty()) {
      text += isDropped[index - 1] ? "\n" : withoutComments({tokens[index - 1].end(), tokens[index].begin()});
    }
    text += tokens[index];
  }
  return text + '\n';
}

}  // namespace warpwalk::source
