#include <fmt/ranges.h>

#include "lesson/toml_reader.hpp"
#include "lesson/views.hpp"
#include "trace/text.hpp"

namespace warpwalk::lesson {
namespace {

constexpr std::array<std::string_view, 5> kQuestionKeys{"reader_of", "writer_of", "read_by", "input_of", "named_by"};
constexpr std::array<std::string_view, 3> kActions{"read", "write", "test"};

Setup setupIn(const TomlReader& reader, const toml::table& table, const toml::table& document) {
  Setup setup;
  for (const auto& [key, value] : table) {
    if (key == "variant") setup.variant = reader.textOf(value);
    if (key == "variant" && setup.variant != "default" && !document["variants"][setup.variant]) {
      reader.reject(value.source(), fmt::format("there is no variant '{}'", setup.variant));
    }
    if (key == "kernel") setup.kernel = reader.textOf(value);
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
    const toml::table& table = reader.tableOf(*item, {"label", "variant", "kernel", "grid", "block", "set"});
    suggestions.push_back({requiredText(reader, table, "label"), setupIn(reader, table, document)});
  }
  return suggestions;
}

std::vector<TourStop> readTour(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  std::vector<TourStop> tour;
  for (const toml::node* item : TomlReader::itemsOf(node)) {
    const toml::table& table =
        reader.tableOf(*item, {"text", "variant", "kernel", "grid", "block", "set", "at", "action", "visit", "view",
                               "colour", "variable", "thread", "element", "zoom"});
    TourStop& stop = tour.emplace_back(reader.placeOf(table.source()), requiredText(reader, table, "text"),
                                       setupIn(reader, table, document));
    for (const auto& [key, value] : table) {
      if (key == "at") stop.at = reader.textOf(value);
      if (key == "action") stop.action = kActions[reader.choiceOf(value, kActions)];
      if (key == "visit") stop.visit = visitOf(reader, value);
      if (key == "view") stop.view = kViewNames[reader.choiceOf(value, kViewNames)];
      if (key == "colour") stop.colour = kColourNames[reader.choiceOf(value, kColourNames)];
      if (key == "variable") stop.variable = reader.textOf(value);
      if (key == "zoom") stop.zoom = reader.as<bool>(value, "true or false");
      if (key == "thread") stop.thread = reader.textOf(value);
      if (key == "element") stop.element = reader.textOf(value);
    }
  }
  return tour;
}

Prediction readPrediction(const TomlReader& reader, const toml::node& node, const toml::table& document) {
  const toml::table& table =
      reader.tableOf(node, {"question", "explanation", "variant", "kernel", "grid", "block", "set", "reader_of",
                            "writer_of", "read_by", "input_of", "named_by", "array", "visit"});
  Prediction prediction{reader.placeOf(table.source()), requiredText(reader, table, "question"), "",
                        setupIn(reader, table, document)};
  int kinds = 0;
  for (const auto& [key, value] : table) {
    if (key == "explanation") prediction.explanation = trim(reader.textOf(value));
    if (key == "array") prediction.array = reader.textOf(value);
    if (key == "visit") prediction.visit = visitOf(reader, value);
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
  return prediction;
}

}  // namespace warpwalk::lesson
