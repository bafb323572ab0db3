#pragma once

#include <string>
#include <vector>

#include "analysis/expected/differences.hpp"
#include "ptx/module.hpp"
#include "runtime/solve_arguments.hpp"
#include "trace/device/console.hpp"
#include "trace/device/device.hpp"
#include "trace/device/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::runtime {

/// For each buffer that the user has given expected values for, by its name: a function that fits them to an array.
using ExpectedValues = std::map<std::string, std::function<analysis::GivenValues(const Array&)>>;
/// Returns the serial version of a kernel from this module, if it has one.
using SerialFinder = std::function<std::optional<Program>(const ptx::Module& module, const Program& kernel)>;

/// How to run a whole program.
struct Settings {
  std::vector<std::string> arguments;  ///< The program's argv, with its name first.
  std::string folder;                  ///< The program's working folder. If it is empty, the current one is used.
  /// Set if the program only calls the user's solve(). It must outlive the run.
  const SolveArguments* solve = nullptr;
  bool onGpu = false;
  std::optional<Card> card;           ///< The GPU, or the card that the interpreter stands in for, if any.
  std::optional<Card> estimatedCard;  ///< The card for which launches get estimates, if they do.
  /// Compiles the optimised kernel with this symbol for a card. It may return nothing.
  std::function<std::optional<KernelOnCard>(const std::string& symbol, const Card& card)> optimised;
  /// Returns the PTX that has that kernel. Throws an Error if it does not compile.
  std::function<std::string(const std::string& symbol, const Card& card)> optimisedPtx;
  std::string arch;  ///< What the program was compiled for, such as "compute_75".
  RunLimits limits;
  Limits sizeLimits;
  /// Whether the limit on loop passes grows with the memory that a launch can reach.
  bool scalesPasses = true;
  ExpectedValues expected;
  SerialFinder serialVersionOf;  ///< It may be null.
  Focus focus;                   ///< The launch that must be kept for replay.
  uint64_t focusEventBytes = 0;  ///< The budget for the events of the focus.
  bool keepsOthers = false;      ///< Whether other launches are kept too, while the budget for them lasts.
  /// If set, a slow run calls it once with its first launch so far. The recording lacks the source files.
  std::function<void(Recording& preview)> onPreview;
};

}  // namespace warpwalk::runtime
