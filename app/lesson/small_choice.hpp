#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::lesson {

/// In SmallChoice::adjustments, this name stands for what the guess gives.
inline constexpr std::string_view kGuessedAmount = "guessed";
/// The keys of SmallChoice::adjustments for the grid's axes and for the bytes of shared memory. No buffer has such a
/// name.
inline constexpr std::string_view kGridAdjustment = "gridDim.";
inline constexpr std::string_view kSharedAdjustment = "shared bytes";

/// How a launch is scaled down. Whatever it leaves open is guessed on every run, and so follows the sliders.
struct SmallChoice {
  std::string kernel;                             ///< Its template arguments may name constants.
  std::map<std::string, std::string> constants;   ///< The values that replace the source's.
  std::map<std::string, std::string> parameters;  ///< A number, or a formula of other parameters.
  std::vector<std::string> block;                 ///< A formula for each dimension.
  /// Formulas that replace a guess: of a side of the grid ("gridDim.x"), of the shared bytes, or of a buffer's length.
  std::map<std::string, std::string> adjustments;
  std::set<std::string> partlyWritten;  ///< The buffers of which the kernel need not write every element.
  bool imitatesData = true;             ///< Whether inputs get data of the real kind, and not the guessed one.

  bool operator==(const SmallChoice&) const = default;
};

}  // namespace warpwalk::lesson
