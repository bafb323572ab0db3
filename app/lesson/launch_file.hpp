#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lesson/teaching.hpp"
#include "lesson/value_table.hpp"
#include "lesson/views.hpp"
#include "trace/recording.hpp"

// A lesson, or any other .toml file that says how to launch a source file's kernels; docs/lessons.md describes the
// format. Whatever it leaves out is guessed, so a bare .cu file is a LaunchFile with nothing but a source.
namespace warpwalk::lesson {

struct SliderRange {
  int64_t min = 1;
  int64_t max = 64;

  /// The file asks for no slider.
  [[nodiscard]] bool isEmpty() const { return min >= max; }
  /// One of its numbers, the ends included, chosen by a random word.
  [[nodiscard]] int64_t drawnBy(uint64_t word) const {
    const uint64_t count = static_cast<uint64_t>(max) - static_cast<uint64_t>(min) + 1;
    return static_cast<int64_t>(static_cast<uint64_t>(min) + (count == 0 ? word : word % count));
  }
};

struct ParameterSpec {
  std::string value;  ///< A number or a formula.
  std::optional<SliderRange> range;
};

enum class Fill : uint8_t { Unset, Zeros, Ramp, Random, Values };
inline constexpr std::array<std::string_view, 4> kFillNames{"unset", "zeros", "ramp", "random"};

struct BufferSpec {
  std::vector<std::string> shape;  ///< A formula for each dimension, rows first.
  std::optional<Fill> fill;
  ValueTable values;  ///< For Fill::Values; they repeat until the buffer is full.
  std::optional<bool> output;
  uint32_t seed = 0;                 ///< For Fill::Random,
  std::optional<SliderRange> range;  ///< which without this gives 1 to 9.
  std::string padTo;                 ///< A formula: each side grows to a multiple of it, with zeros.
};

struct LaunchSpec {
  std::string kernel;
  LaunchFormulas formulas;
  /// For a kernel's parameter: the buffer or formula to pass, where that is not the one with its own name.
  std::map<std::string, std::string> arguments;

  [[nodiscard]] const std::string& argumentFor(const std::string& parameter) const {
    const auto given = arguments.find(parameter);
    return given == arguments.end() ? parameter : given->second;
  }
};

/// What a launch file runs: the source, the values and the launches.
struct LaunchPlan {
  std::filesystem::path source;
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  std::string arch;
  std::optional<Schedule> schedule;
  std::map<std::string, ParameterSpec> parameters;
  std::map<std::string, BufferSpec> buffers;
  std::vector<LaunchSpec> launches{1};
  LaunchSpec serial;                   ///< Only its function and arguments count.
  std::filesystem::path serialSource;  ///< If it is not in `source`.
  std::string totalBuffer;
  std::string totalCombine = "sum";
};

/// A plan, together with what makes it a lesson.
struct LaunchFile : LaunchPlan {
  std::string title;
  std::string text;
  std::string chapter;
  int64_t order = 0;
  bool simple = false;             ///< Shows only the threads, the arrays and the source.
  std::vector<FindingKind> notes;  ///< The advice that a lesson is about. A file with no text gets it all.
  std::vector<std::string> variants;
  std::vector<Suggestion> suggestions;
  std::vector<TourStop> tour;
  std::optional<Prediction> prediction;
  std::optional<Ladder> ladder;
  std::optional<Exercise> exercise;
  std::vector<Panel> introduces;  ///< The lessons before it in its folder leave these out.
  std::string sweptBlocks;
  std::optional<ViewKind> view;  ///< The view that it opens on.
  std::optional<SliderRange> gridRange;
  std::optional<SliderRange> blockRange;

  std::map<std::string, std::string> places;  ///< Of each name and formula, as "lesson.toml:12".
};

/// "-100..100"; nothing for other text. Throws an Error if the ends are the wrong way round.
std::optional<SliderRange> parseRange(std::string_view text);

/// Throws an Error with the line of any mistake in the file. An empty `variant` is the default.
LaunchFile readLaunchFile(const std::filesystem::path& path, const std::string& variant);
/// The same, for the text that a file at `path` would have.
LaunchFile parseLaunchFile(std::string_view text, const std::filesystem::path& path, const std::string& variant);

/// The TOML of a launch file with this plan. Paths are written as they are.
std::string launchFileText(const LaunchPlan& file);

}  // namespace warpwalk::lesson
