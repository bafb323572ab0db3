#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>

#include "lesson/launch_file.hpp"

// Internal to this folder.
namespace warpwalk::lesson {

/// Takes values out of one TOML file, and rejects what does not fit with its line.
class TomlReader {
 public:
  using Keys = std::initializer_list<std::string_view>;

  TomlReader(const std::filesystem::path& from, LaunchFile& into) : path(from), file(into) {}

  const std::filesystem::path& path;
  LaunchFile& file;

  [[nodiscard]] std::string placeOf(const toml::source_region& where) const;
  [[noreturn]] void reject(const toml::source_region& where, std::string_view why) const;

  template <class T>
  [[nodiscard]] T as(const toml::node& node, std::string_view wanted) const {
    const auto value = node.value_exact<T>();
    if (!value) reject(node.source(), "this must be " + std::string(wanted));
    return *value;
  }

  /// These three note the line in the file, for a mistake that shows only when it runs.
  [[nodiscard]] std::string textOf(const toml::node& node) const;
  [[nodiscard]] std::string formulaOf(const toml::node& node) const;
  [[nodiscard]] std::vector<std::string> dimensionsOf(const toml::node& node) const;
  /// Returns nothing for an empty text, with which a variant takes back its lesson's schedule.
  [[nodiscard]] std::optional<Schedule> scheduleOf(const toml::node& node) const;
  /// Returns its position among the choices.
  [[nodiscard]] size_t choiceOf(const toml::node& node, std::span<const std::string_view> choices) const;
  /// With no `keys`, any key will do.
  [[nodiscard]] const toml::table& tableOf(const toml::node& node, Keys keys = {}) const;
  /// An array's items, or the node itself.
  static std::vector<const toml::node*> itemsOf(const toml::node& node);

  template <class Visit>
  void forEachEntry(const toml::node& node, Visit visit) const {
    for (const auto& [key, value] : tableOf(node)) visit(noted(std::string(key.str()), key.source()), value);
  }

 private:
  [[nodiscard]] std::string noted(std::string text, const toml::source_region& where) const;
};

/// These read the parts of teaching.hpp. `document` is the whole file, for the names of its variants.
std::vector<Suggestion> readSuggestions(const TomlReader& reader, const toml::node& node, const toml::table& document);
std::vector<TourStop> readTour(const TomlReader& reader, const toml::node& node, const toml::table& document);
Prediction readPrediction(const TomlReader& reader, const toml::node& node, const toml::table& document);
Ladder readLadder(const TomlReader& reader, const toml::node& node, const toml::table& document);
Exercise readExercise(const TomlReader& reader, const toml::node& node, const toml::table& document);

}  // namespace warpwalk::lesson
