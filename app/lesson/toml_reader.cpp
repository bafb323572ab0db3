#include "lesson/toml_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "lesson/formula.hpp"

namespace warpwalk::lesson {

std::string TomlReader::placeOf(const toml::source_region& where) const {
  return fmt::format("{}:{}", path.string(), where.begin.line);
}

void TomlReader::reject(const toml::source_region& where, std::string_view why) const {
  fail("{}: {}", placeOf(where), why);
}

std::string TomlReader::noted(std::string text, const toml::source_region& where) const {
  file.places[text] = placeOf(where);
  return text;
}

std::string TomlReader::textOf(const toml::node& node) const {
  return noted(as<std::string>(node, "text in quotes"), node.source());
}

std::string TomlReader::formulaOf(const toml::node& node) const {
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return noted(fmt::to_string(number->get()), node.source());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  return noted(as<std::string>(node, "a number, or a formula in quotes"), node.source());
}

std::vector<std::string> TomlReader::dimensionsOf(const toml::node& node) const {
  std::vector<std::string> formulas;
  for (const toml::node* item : itemsOf(node)) {
    const std::string text = formulaOf(*item);
    try {
      for (const std::string& formula : splitDimensions(text)) formulas.push_back(noted(formula, item->source()));
    } catch (const Error& error) {
      reject(item->source(), error.what());
    }
  }
  if (formulas.empty() || formulas.size() > 3) reject(node.source(), "this needs one to three dimensions");
  return formulas;
}

std::optional<Schedule> TomlReader::scheduleOf(const toml::node& node) const {
  const std::string text = textOf(node);
  const std::optional<Schedule> schedule = Schedule::parse(text);
  if (!schedule && !text.empty()) reject(node.source(), fmt::format("a schedule is {}", kScheduleForms));
  return schedule;
}

size_t TomlReader::choiceOf(const toml::node& node, std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, as<std::string>(node, "text in quotes"));
  if (found == choices.end()) reject(node.source(), fmt::format("this must be one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

const toml::table& TomlReader::tableOf(const toml::node& node, Keys keys) const {
  if (!node.is_table()) reject(node.source(), "this must be a table");
  for (const auto& [key, value] : *node.as_table()) {
    if (keys.size() == 0 || std::ranges::count(keys, key.str()) != 0) continue;
    reject(key.source(),
           fmt::format("'{}' is unknown here; the keys are {}", key.str(), fmt::join(keys.begin(), keys.end(), ", ")));
  }
  return *node.as_table();
}

std::vector<const toml::node*> TomlReader::itemsOf(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

}  // namespace warpwalk::lesson
