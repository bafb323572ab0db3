#include "lesson/teaching_reader.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "base/text.hpp"
#include "lesson/views.hpp"

namespace warpwalk::lesson {
namespace {

/// The key that makes a prediction a question of one kind.
struct QuestionKey {
  std::string_view key;
  Prediction::Kind kind;
};

constexpr auto kQuestionKeys = std::to_array<QuestionKey>({
    {"reader_of", Prediction::Kind::ReaderOf},
    {"writer_of", Prediction::Kind::WriterOf},
    {"read_by", Prediction::Kind::ReadBy},
    {"input_of", Prediction::Kind::InputOf},
    {"named_by", Prediction::Kind::NamedBy},
    {"value_of", Prediction::Kind::ValueOf},
    {"count_of", Prediction::Kind::CountOf},
    {"printed_after", Prediction::Kind::Printed},
});
constexpr std::array<std::string_view, 3> kActions{"read", "write", "test"};

/// Reads the name of a variant, which the file must have.
std::string variantOf(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  std::string variant = reader.textOf(node);
  if (variant != kDefaultVariant && !document["variants"][variant]) {
    reader.reject(node.source(), fmt::format("there is no variant '{}'", variant));
  }
  return variant;
}

/// Reads a grid or a block as the text that a user would type, such as "16, 16".
std::string dimensionsText(const TomlReader& reader, const toml::node& node) {
  return fmt::format("{}", fmt::join(reader.dimensionsOf(node), ", "));
}

/// Reads those of a table's keys that belong to a Setup, and ignores the others.
Setup setupIn(const TomlReader& reader, const toml::table& table, const toml::table& document) {
  Setup setup;
  const auto readSetting = [&](const std::string& name, const toml::node& entry) {
    setup.settings[name] = reader.formulaOf(entry);
  };
  for (const auto& [key, value] : table) {
    if (key == "variant") setup.variant = variantOf(reader, value, document);
    if (key == "kernel") setup.kernel = unlessEmpty(reader.textOf(value));
    if (key == "grid") setup.grid = dimensionsText(reader, value);
    if (key == "block") setup.block = dimensionsText(reader, value);
    if (key == "set") reader.forEachEntry(value, readSetting);
    if (key == "schedule") setup.schedule = reader.scheduleOf(value);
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

/// Returns the count with this key, or rejects the node `where`.
const NamedCount& countNamed(const TomlReader& reader, std::string_view key, const toml::node& where) {
  std::vector<std::string> keys;
  for (const NamedCount& count : kNamedCounts) {
    if (count.key == key) return count;
    keys.emplace_back(count.key);
  }
  reader.reject(where.source(), fmt::format("there is no count '{}'; there are {}", key, listed(keys)));
}

/// Reads a number from 1, or "last" as kNone.
uint32_t ordinalOf(const TomlReader& reader, const toml::node& node) {
  if (node.value<std::string>() == "last") return kNone;
  const auto number = node.value_exact<int64_t>();
  if (!number || *number < 1 || *number >= kNone) {
    reader.reject(node.source(), "this must be a number from 1, or \"last\"");
  }
  return static_cast<uint32_t>(*number);
}

TourStop readTourStop(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table =
      reader.tableOf(node, {"text",    "variant", "kernel", "grid",    "block",  "set",      "schedule",
                            "at",      "action",  "visit",  "view",    "colour", "variable", "thread",
                            "element", "zoom",    "launch", "finding", "gutter", "card",     "focus"});
  TourStop stop{.place = reader.placeOf(table.source()),
                .text = requiredText(reader, table, "text"),
                .setup = setupIn(reader, table, document)};

  for (const auto& [key, value] : table) {
    // These keys choose the step.
    if (key == "launch") stop.launch = static_cast<uint32_t>(reader.integerOf(value));
    if (key == "at") stop.at = reader.textOf(value);
    if (key == "action") stop.action = kActions[reader.choiceOf(value, kActions)];
    if (key == "visit") stop.visit = ordinalOf(reader, value);
    if (key == "finding") stop.finding = ordinalOf(reader, value);

    // These choose the picture.
    if (key == "view") stop.view = reader.enumOf<ViewKind>(value, kViewNames);
    if (key == "focus") stop.distance = reader.enumOf<Distance>(value, kDistanceNames);
    if (key == "colour") stop.colour = reader.enumOf<Colouring>(value, kColourNames);
    if (key == "gutter") stop.gutter = reader.enumOf<Gutter>(value, kGutterNames);
    if (key == "variable") stop.variable = unlessEmpty(reader.textOf(value));
    if (key == "thread") stop.thread = unlessEmpty(reader.textOf(value));
    if (key == "element") stop.element = unlessEmpty(reader.textOf(value));
    if (key == "zoom") stop.zoom = reader.booleanOf(value);
    if (key == "card") stop.card = unlessEmpty(reader.textOf(value));
  }
  return stop;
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
  for (const toml::node* item : TomlReader::itemsOf(node)) tour.push_back(readTourStop(reader, *item, document));
  return tour;
}

Prediction readPrediction(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table =
      reader.tableOf(node, {"question", "explanation", "variant", "kernel", "grid", "block", "set", "schedule",
                            "reader_of", "writer_of", "read_by", "input_of", "named_by", "array", "visit", "value_of",
                            "count_of", "printed_after", "choices"});
  Prediction prediction{.place = reader.placeOf(table.source()),
                        .question = requiredText(reader, table, "question"),
                        .setup = setupIn(reader, table, document)};

  int questionKeys = 0;
  for (const auto& [key, value] : table) {
    if (key == "explanation") prediction.explanation = trim(reader.textOf(value));
    if (key == "array") prediction.array = reader.textOf(value);
    if (key == "visit") prediction.visit = ordinalOf(reader, value);
    if (key == "choices") {
      for (const toml::node* item : TomlReader::itemsOf(value)) prediction.choices.push_back(reader.formulaOf(*item));
    }

    const auto question = std::ranges::find(kQuestionKeys, key.str(), &QuestionKey::key);
    if (question == kQuestionKeys.end()) continue;
    prediction.kind = question->kind;
    prediction.subject = reader.textOf(value);
    if (prediction.kind == Prediction::Kind::CountOf) countNamed(reader, prediction.subject, value);
    ++questionKeys;
  }

  // Check that the keys fit the kind of question.
  if (questionKeys != 1) {
    const auto keys = std::views::transform(kQuestionKeys, &QuestionKey::key);
    reader.reject(table.source(), fmt::format("a prediction needs exactly one of {}", fmt::join(keys, ", ")));
  }
  if (prediction.kind == Prediction::Kind::ReadBy || prediction.kind == Prediction::Kind::NamedBy) {
    prediction.array = requiredText(reader, table, "array");
  }
  if (prediction.isMultipleChoice() != (prediction.choices.size() > 1)) {
    reader.reject(table.source(),
                  "value_of, count_of and printed_after need two or more choices, and the other questions take none");
  }
  return prediction;
}

Ladder readLadder(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table = reader.tableOf(node, {"card", "set", "rungs"});
  Ladder ladder{.card = requiredText(reader, table, "card"), .timedSizes = setupIn(reader, table, document).settings};
  for (const toml::node* item : requiredItems(reader, table, "rungs")) {
    const toml::table& rung = reader.tableOf(*item, {"label", "variant", "milliseconds"});
    requiredText(reader, rung, "variant");  // This only checks that the key is there.
    ladder.rungs.push_back({.label = requiredText(reader, rung, "label"),
                            .variant = variantOf(reader, rung.at("variant"), document),
                            .milliseconds = rung["milliseconds"].value_or(0.0)});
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
