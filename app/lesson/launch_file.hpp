#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lesson/small_choice.hpp"
#include "lesson/teaching.hpp"
#include "lesson/value_table.hpp"
#include "lesson/views.hpp"
#include "trace/recording.hpp"

// A lesson, or any other .toml file that says how to launch a source file's kernels; docs/lessons.md describes the
// format. Whatever it leaves out is guessed, so a bare .cu file is a LaunchFile with nothing but a source.
namespace warpwalk::lesson {

/// The integers that a slider or a random fill ranges over, both ends included.
struct SliderRange {
  int64_t min = 1;
  int64_t max = 64;

  /// An empty range is how a file asks for no slider.
  [[nodiscard]] bool isEmpty() const { return min >= max; }
  /// Maps a random word to one of the range's numbers.
  [[nodiscard]] int64_t drawnBy(uint64_t word) const {
    // The count wraps around to 0 for the range of all 64-bit integers.
    const uint64_t count = static_cast<uint64_t>(max) - static_cast<uint64_t>(min) + 1;
    return static_cast<int64_t>(static_cast<uint64_t>(min) + (count == 0 ? word : word % count));
  }
};

/// What a file says about one scalar parameter.
struct ParameterSpec {
  std::string value;                 ///< A number or a formula.
  std::optional<SliderRange> range;  ///< The range of its slider.
};

/// What a buffer holds before the first launch.
enum class Fill : uint8_t { Unset, Zeros, Ramp, Random, Sorted, Permutation, Offsets, Image, Values };
/// The words for `fill` in a file, in the order of Fill. Fill::Values has none, since a list of values implies it.
inline constexpr std::array<std::string_view, 8> kFillNames{"unset",  "zeros",       "ramp",    "random",
                                                            "sorted", "permutation", "offsets", "image"};

/// What a file says about one buffer.
struct BufferSpec {
  std::vector<std::string> shape;  ///< A formula for each dimension, rows first.
  std::optional<Fill> fill;
  ValueTable values;                 ///< The values for Fill::Values. They repeat until the buffer is full.
  std::optional<bool> output;        ///< Whether the kernel must write every element.
  uint32_t seed = 0;                 ///< The seed for Fill::Random.
  std::optional<SliderRange> range;  ///< The range for Fill::Random. Without one, the values are from 1 to 9.
  std::string padTo;                 ///< A formula. Each side is padded with zeros to a multiple of it.
  /// A formula for the length of what the values point into. Random values and a permutation stay below it, and offsets
  /// end at it.
  std::string limit;
  uint32_t start = 0;  ///< The element that the kernel's pointer points to, as in `in + RADIUS`.
};

/// What a file says about one launch.
struct LaunchSpec {
  std::string kernel;
  LaunchFormulas formulas;
  /// The buffer or formula to pass for each of the kernel's parameters, where that is not the one with the same name.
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
  LaunchSpec serial;                   ///< The call of the serial version. Only `kernel` and `arguments` are used.
  std::filesystem::path serialSource;  ///< The file with the serial version, or empty if that is `source`.
  std::string totalBuffer;             ///< A buffer of partial results, which the host would combine into one total.
  std::string totalCombine = "sum";    ///< How they are combined: "sum", "max" or "min".

  std::map<std::string, std::string> constants;  ///< Values that replace those of the source's macros and constants.
  std::optional<SmallChoice> smallChoice;        ///< For a launch that was made small, how that was done.
};

/// A plan, together with what makes it a lesson.
struct LaunchFile : LaunchPlan {
  std::string title;
  std::string text;
  std::string chapter;
  std::string topic;               ///< What the lesson is about, in the field's own words. A title may not say that.
  bool essential = false;          ///< It is on the short path through its folder.
  bool program = false;            ///< The source runs as a whole program, from its main().
  int64_t order = 0;               ///< The lessons of one folder are sorted by this, and then by id.
  bool simple = false;             ///< The window shows only the threads, the arrays and the source.
  std::vector<FindingKind> notes;  ///< The kinds of advice that a lesson shows. A file with no `text` shows them all.
  std::vector<std::string> variants;
  std::vector<Suggestion> suggestions;
  std::vector<TourStop> tour;
  std::optional<Prediction> prediction;
  std::optional<Ladder> ladder;
  std::optional<Exercise> exercise;
  std::vector<Panel> introduces;          ///< The panels that the lessons before it in its folder leave out.
  std::string sweptBlocks;                ///< The block sizes that a sweep starts with, such as "32,256".
  std::optional<ViewKind> view;           ///< The view that it opens on.
  std::optional<SliderRange> gridRange;   ///< The range of the slider for the number of blocks.
  std::optional<SliderRange> blockRange;  ///< The range of the slider for the threads in a block.

  /// Where each name and formula stands in the file, as "lesson.toml:12", for mistakes that show only when it runs.
  std::map<std::string, std::string> places;
  /// What guessing has to say besides the values that it chose, such as that a size must be a multiple of a tile.
  std::vector<Guess> remarks;
};

/// Parses "-100..100", and returns nothing for text of another form. Throws an Error unless the first end is lower.
std::optional<SliderRange> parseRange(std::string_view text);

/// Reads a file with the changes of one variant, or with none if `variant` is empty or kDefaultVariant. Throws an Error
/// with the line of any mistake in the file.
LaunchFile readLaunchFile(const std::filesystem::path& path, const std::string& variant);
/// Does what readLaunchFile would do if the file at `path` had this text.
LaunchFile parseLaunchFile(std::string_view text, const std::filesystem::path& path, const std::string& variant);

/// Writes a plan as the TOML of a launch file. Paths are written as they are.
std::string launchFileText(const LaunchPlan& file);

}  // namespace warpwalk::lesson
