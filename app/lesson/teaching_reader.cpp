#include <fmt/ranges.h>

#include "base/text.hpp"
#include "lesson/toml_reader.hpp"
#include "lesson/views.hpp"

namespace warpwalk::lesson {
namespace {

constexpr std::array<std::string_view, 7> kQuestionKeys{"reader_of", "writer_of", "read_by", "input_of",
                                                        "named_by",  "value_of",  "count_of"};
constexpr std::array<std::string_view, 3> kActions{"read", "write", "test"};

Setup setupIn(const TomlReader& reader, const toml::table& table, const toml::table& document) {
  Setup setup;
  for (const auto& [key, value] : table) {
    if (key == "variant") setup.variant = reader.textOf(value);
    if (key == "variant" && setup.variant != kDefaultVariant && !document["variants"][*setup.variant]) {
      reader.reject(value.source(), fmt::format("there is no variant '{}'", *setup.variant));
    }
    if (key == "schedule") setup.schedule = reader.scheduleOf(value);
    if (key == "kernel") setup.kernel = unlessEmpty(reader.textOf(value));
    if (key == "grid" || key == "block") {
      (key == "grid" ? setup.grid : setup.block) = fmt::format("{}", fmt::join(reader.dimensionsOf(value), ", "));
    }
    if (key != "set") continue;
    reader.forEachEntry(value, [&](const std::string& name, const toml::node& entry) {
      setup.settings[name] = reader.formulaOf(entry);
    });
  }
  return setup;
}

std::string requiredText(const TomlReader& reader, const toml::table& table, std::string_view key) {
  if (!table.contains(key)) reader.reject(table.source(), fmt::format("this needs a {}", key));
  return std::string(trim(reader.textOf(table.at(key))));
}

std::vector<const toml::node*> requiredItems(const TomlReader& reader, const toml::table& table, std::string_view key) {
  if (!table.contains(key) || TomlReader::itemsOf(table.at(key)).empty()) {
    reader.reject(table.source(), fmt::format("this needs {}", key));
  }
  return TomlReader::itemsOf(table.at(key));
}

const NamedCount& countNamed(const TomlReader& reader, std::string_view key, const toml::node& where) {
  std::vector<std::string> keys;
  for (const NamedCount& count : kNamedCounts) {
    if (count.key == key) return count;
    keys.emplace_back(count.key);
  }
  reader.reject(where.source(), fmt::format("there is no count '{}'; there are {}", key, listed(keys)));
}

uint32_t visitOf(const TomlReader& reader, const toml::node& node) {
  if (node.value<std::string>() == "last") return kNone;
  const auto visit = node.value_exact<int64_t>();
  if (!visit || *visit < 1 || *visit >= kNone) {
    reader.reject(node.source(), "this must be a number from 1, or \"last\"");
  }
  return static_cast<uint32_t>(*visit);
}

}  // namespace

std::vector<Suggestion> readSuggestions(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  std::vector<Suggestion> suggestions;
  for (const toml::node* item : TomlReader::itemsOf(node)) {
    const toml::table& table =
        reader.tableOf(*item, {"label", "variant", "kernel", "grid", "block", "set", "schedule"});
    suggestions.push_back({requiredText(reader, table, "label"), setupIn(reader, table, document)});
  }
  return suggestions;
}

std::vector<TourStop> readTour(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  std::vector<TourStop> tour;
  for (const toml::node* item : TomlReader::itemsOf(node)) {
    const toml::table& table = reader.tableOf(
        *item, {"text", "variant", "kernel",   "grid",   "block",   "set",  "schedule", "at",      "action", "visit",
                "view", "colour",  "variable", "thread", "element", "zoom", "launch",   "finding", "gutter", "card"});
    TourStop& stop = tour.emplace_back(reader.placeOf(table.source()), requiredText(reader, table, "text"),
                                       setupIn(reader, table, document));
    for (const auto& [key, value] : table) {
      if (key == "at") stop.at = reader.textOf(value);
      if (key == "action") stop.action = kActions[reader.choiceOf(value, kActions)];
      if (key == "visit") stop.visit = visitOf(reader, value);
      if (key == "view") stop.view = static_cast<ViewKind>(reader.choiceOf(value, kViewNames));
      if (key == "colour") stop.colour = static_cast<Colouring>(reader.choiceOf(value, kColourNames));
      if (key == "variable") stop.variable = unlessEmpty(reader.textOf(value));
      if (key == "zoom") stop.zoom = reader.as<bool>(value, "true or false");
      if (key == "launch") stop.launch = static_cast<uint32_t>(reader.as<int64_t>(value, "a whole number"));
      if (key == "finding") stop.finding = visitOf(reader, value);
      if (key == "gutter") stop.gutter = static_cast<Gutter>(reader.choiceOf(value, kGutterNames));
      if (key == "card") stop.card = unlessEmpty(reader.textOf(value));
      if (key == "thread") stop.thread = unlessEmpty(reader.textOf(value));
      if (key == "element") stop.element = unlessEmpty(reader.textOf(value));
    }
  }
  return tour;
}

Prediction readPrediction(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table = reader.tableOf(
      node, {"question", "explanation", "variant", "kernel", "grid", "block", "set", "schedule", "reader_of",
             "writer_of", "read_by", "input_of", "named_by", "array", "visit", "value_of", "count_of", "choices"});
  Prediction prediction{reader.placeOf(table.source()), requiredText(reader, table, "question"), "",
                        setupIn(reader, table, document)};
  int kinds = 0;
  for (const auto& [key, value] : table) {
    if (key == "explanation") prediction.explanation = trim(reader.textOf(value));
    if (key == "array") prediction.array = reader.textOf(value);
    if (key == "visit") prediction.visit = visitOf(reader, value);
    if (key == "count_of") countNamed(reader, reader.textOf(value), value);
    for (const toml::node* choice : key == "choices" ? TomlReader::itemsOf(value) : std::vector<const toml::node*>{}) {
      prediction.choices.push_back(reader.formulaOf(*choice));
    }
    const auto kind = std::ranges::find(kQuestionKeys, key.str());
    if (kind == kQuestionKeys.end()) continue;
    prediction.kind = static_cast<Prediction::Kind>(kind - kQuestionKeys.begin());
    prediction.subject = reader.textOf(value);
    ++kinds;
  }
  if (kinds != 1) {
    reader.reject(table.source(), fmt::format("a prediction needs exactly one of {}", fmt::join(kQuestionKeys, ", ")));
  }
  if (prediction.kind == Prediction::Kind::ReadBy || prediction.kind == Prediction::Kind::NamedBy) {
    prediction.array = requiredText(reader, table, "array");
  }
  if ((prediction.kind >= Prediction::Kind::ValueOf) != (prediction.choices.size() > 1)) {
    reader.reject(table.source(), "value_of and count_of need two or more choices, and the other questions take none");
  }
  return prediction;
}

Ladder readLadder(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table = reader.tableOf(node, {"card", "set", "rungs"});
  Ladder ladder{.card = requiredText(reader, table, "card"), .timedSizes = setupIn(reader, table, document).settings};
  for (const toml::node* item : requiredItems(reader, table, "rungs")) {
    const toml::table& rung = reader.tableOf(*item, {"label", "variant", "milliseconds"});
    requiredText(reader, rung, "variant");
    ladder.rungs.push_back({requiredText(reader, rung, "label"), setupIn(reader, rung, document).variant.value(),
                            rung["milliseconds"].value_or(0.0)});
  }
  return ladder;
}

Exercise readExercise(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table = reader.tableOf(node, {"hints", "cases", "budget"});
  Exercise exercise;
  for (const toml::node* item : requiredItems(reader, table, "cases")) {
    exercise.cases.push_back(setupIn(reader, reader.tableOf(*item, {"grid", "block", "set"}), document));
  }
  if (table.contains("hints")) {
    for (const toml::node* hint : TomlReader::itemsOf(table.at("hints"))) {
      exercise.hints.emplace_back(trim(reader.textOf(*hint)));
    }
  }
  if (table.contains("budget")) {
    reader.forEachEntry(table.at("budget"), [&](const std::string& key, const toml::node& entry) {
      exercise.budgets.push_back({&countNamed(reader, key, entry), reader.formulaOf(entry)});
    });
  }
  return exercise;
}

}  // namespace warpwalk::lesson
