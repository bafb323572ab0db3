#pragma once

#include "lesson/toml_reader.hpp"

// Reads the parts of teaching.hpp, for this folder only. In each function, `node` is the value of the part's key, and
// `document` is the whole file, which has the names of the variants. Each throws an Error with the line of a mistake.
namespace warpwalk::lesson {

std::vector<Suggestion> readSuggestions(const TomlReader& reader, const toml::node& node, const toml::table& document);
std::vector<TourStop> readTour(const TomlReader& reader, const toml::node& node, const toml::table& document);
Prediction readPrediction(const TomlReader& reader, const toml::node& node, const toml::table& document);
Ladder readLadder(const TomlReader& reader, const toml::node& node, const toml::table& document);
Exercise readExercise(const TomlReader& reader, const toml::node& node, const toml::table& document);

}  // namespace warpwalk::lesson
