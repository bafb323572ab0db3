#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>

#include "lesson/launch_file.hpp"

// This header is for this folder only, so that no other has to see toml++.
namespace warpwalk::lesson {

/// Takes values out of one TOML file. A value that does not fit is rejected with an Error that names its line.
///
/// Some mistakes show only when the file runs. So every text, formula and name that is read has its line noted in
/// `file.places`.
class TomlReader {
 public:
  using Keys = std::initializer_list<std::string_view>;

  TomlReader(const std::filesystem::path& from, LaunchFile& into) : path(from), file(into) {}

  const std::filesystem::path& path;
  LaunchFile& file;

  /// Writes a place in the file as "lesson.toml:12".
  [[nodiscard]] std::string placeOf(const toml::source_region& where) const;
  [[noreturn]] void reject(const toml::source_region& where, std::string_view why) const;

  [[nodiscard]] int64_t integerOf(const toml::node& node) const { return as<int64_t>(node, "a whole number"); }
  [[nodiscard]] bool booleanOf(const toml::node& node) const { return as<bool>(node, "true or false"); }
  [[nodiscard]] std::string textOf(const toml::node& node) const;
  /// Reads a number, a boolean or a formula in quotes, as text.
  [[nodiscard]] std::string formulaOf(const toml::node& node) const;
  /// Reads one to three formulas, from an array or from a text with commas.
  [[nodiscard]] std::vector<std::string> dimensionsOf(const toml::node& node) const;
  /// Returns nothing for an empty text, with which a variant takes back its lesson's schedule.
  [[nodiscard]] std::optional<Schedule> scheduleOf(const toml::node& node) const;

  /// Reads a text that must be one of the choices, and returns its index among them.
  [[nodiscard]] size_t choiceOf(const toml::node& node, std::span<const std::string_view> choices) const;
  /// Reads an enumerator by its name. `names` are in the order of the enumeration.
  template <class Enum>
  [[nodiscard]] Enum enumOf(const toml::node& node, std::span<const std::string_view> names) const {
    return static_cast<Enum>(choiceOf(node, names));
  }

  /// Returns a table after checking that it has only these keys. If `keys` is empty, any key will do.
  [[nodiscard]] const toml::table& tableOf(const toml::node& node, Keys keys = {}) const;
  /// Returns an array's items. Any other node counts as an array of itself.
  static std::vector<const toml::node*> itemsOf(const toml::node& node);

  /// Calls `visit(name, value)` for each entry of a table whose keys are the user's own names.
  template <class Visit>
  void forEachEntry(const toml::node& node, Visit visit) const {
    for (const auto& [key, value] : tableOf(node)) visit(noted(std::string(key.str()), key.source()), value);
  }

 private:
  /// Reads a value of exactly this type. `wanted` describes the type in the message.
  template <class T>
  [[nodiscard]] T as(const toml::node& node, std::string_view wanted) const {
    const auto value = node.value_exact<T>();
    if (!value) reject(node.source(), "this must be " + std::string(wanted));
    return *value;
  }

  /// Notes where a text stands in the file, and returns the text.
  [[nodiscard]] std::string noted(std::string text, const toml::source_region& where) const;
};

}  // namespace warpwalk::lesson
