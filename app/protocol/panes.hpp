#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpwalk::protocol {

/// The parts of the window around the picture.
enum class Pane : uint8_t { Lesson, Source, Findings, Inspector, Console };
inline constexpr std::array kPanes{Pane::Lesson, Pane::Source, Pane::Findings, Pane::Inspector, Pane::Console};

/// Returns the name under which files store the pane.
constexpr std::string_view nameOf(Pane pane) {
  constexpr auto kNames = std::to_array<std::string_view>({"lesson", "source", "findings", "inspector", "console"});
  return kNames.at(static_cast<size_t>(pane));
}

/// One value for each pane.
template <class T>
struct ByPane {
  std::array<T, kPanes.size()> values{};

  T& operator[](Pane pane) { return values.at(static_cast<size_t>(pane)); }
  const T& operator[](Pane pane) const { return values.at(static_cast<size_t>(pane)); }
  bool operator==(const ByPane&) const = default;
};

enum class Showing : uint8_t {
  WhenUseful,  ///< The window decides. The inspector, for example, then comes with a selection.
  Always,
  Never
};

/// How the user has arranged the window.
struct Panes {
  ByPane<Showing> showing;
  /// The size to which a pane was dragged, or 0 if the window decides. The source's and the inspector's are shares of
  /// the window's width, and the others are shares of their column's height, so they suit any screen and text size.
  ByPane<double> share;
  bool wideEditor = false;
  bool pictureOnly = false;  ///< No pane and no bar is shown. The other members wait for it to end.

  bool operator==(const Panes&) const = default;
};

}  // namespace warpwalk::protocol
