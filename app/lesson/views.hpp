#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The choices of picture, with the names by which the command line, tours and playlists make them. Each list of names
// is in the order of its enumeration.

namespace warpwalk::lesson {

/// What the main part of the window shows.
enum class ViewKind : uint8_t {
  Threads,
  Tree,
  Warps,
  Memory,
  Configurations,
  Ladder,
  Occupancy,
  Executed,
  Compare,
  Program,
  Orders,
  Marks,
  Timeline,
  Fragments,
  Rounds,
  Sparse,
  Graph,
  Wrong,
  Time,
  Roofline,
  Multiprocessor
};
inline constexpr auto kViewNames = std::to_array<std::string_view>(
    {"threads",  "tree",    "warps",   "memory", "configurations", "ladder",   "occupancy",
     "executed", "compare", "program", "orders", "marks",          "timeline", "fragments",
     "rounds",   "sparse",  "graph",   "wrong",  "time",           "roofline", "multiprocessor"});

/// How much of a launch the picture of its threads takes in, from the most to the least.
enum class Distance : uint8_t { Launch, Block, Warp };
inline constexpr auto kDistanceNames = std::to_array<std::string_view>({"launch", "block", "warp"});

/// What is counted beside each source line.
enum class Gutter : uint8_t { Threads, Requests, Sectors, Wavefronts, Branches, Lanes };
inline constexpr auto kGutterNames =
    std::to_array<std::string_view>({"threads", "requests", "sectors", "wavefronts", "branches", "lanes"});

/// What the colours of the cells stand for.
enum class Colouring : uint8_t { Block, Thread, Pass, Accesses, Value };
inline constexpr auto kColourNames = std::to_array<std::string_view>({"block", "thread", "pass", "accesses", "value"});

/// The parts of the window that a course brings in one by one.
enum class Panel : uint8_t { Inspector, Tree, Warps, Memory, Configurations };
inline constexpr auto kPanelNames =
    std::to_array<std::string_view>({"inspector", "tree", "warps", "memory", "configurations"});

/// Whether the view is of a whole program, and not of one launch.
constexpr bool isOfProgram(ViewKind view) { return view == ViewKind::Program || view == ViewKind::Timeline; }

/// Whether the view shows the estimate of one launch.
constexpr bool isAboutTime(ViewKind view) {
  return view == ViewKind::Time || view == ViewKind::Roofline || view == ViewKind::Multiprocessor;
}

constexpr std::string_view nameOf(ViewKind view) { return kViewNames.at(static_cast<size_t>(view)); }
constexpr std::string_view nameOf(Distance distance) { return kDistanceNames.at(static_cast<size_t>(distance)); }
constexpr std::string_view nameOf(Gutter gutter) { return kGutterNames.at(static_cast<size_t>(gutter)); }
constexpr std::string_view nameOf(Colouring colouring) { return kColourNames.at(static_cast<size_t>(colouring)); }

/// Returns the enumerator that has this name in `names`, if there is one.
template <class Enum, size_t kCount>
std::optional<Enum> enumNamed(const std::array<std::string_view, kCount>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

inline std::optional<ViewKind> viewNamed(std::string_view name) { return enumNamed<ViewKind>(kViewNames, name); }
inline std::optional<Distance> distanceNamed(std::string_view name) {
  return enumNamed<Distance>(kDistanceNames, name);
}
inline std::optional<Gutter> gutterNamed(std::string_view name) { return enumNamed<Gutter>(kGutterNames, name); }
inline std::optional<Colouring> colouringNamed(std::string_view name) {
  return enumNamed<Colouring>(kColourNames, name);
}

}  // namespace warpwalk::lesson
