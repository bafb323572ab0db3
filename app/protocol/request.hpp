#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lesson/teaching.hpp"
#include "source/source_scan.hpp"
#include "trace/console.hpp"
#include "trace/device.hpp"
#include "trace/limits.hpp"

namespace warpwalk::protocol {

/// One launch of a sequence, as far as the user has changed it.
struct LaunchChoice {
  std::string kernel;
  std::string grid;
  std::string block;
  std::string shared;

  bool operator==(const LaunchChoice&) const = default;
};

/// What to run, as the command line or the window's controls say it. Empty means not said.
struct Request {
  std::string target;
  std::string variant;
  std::string device = "auto";
  std::string kernel;
  std::string grid;
  std::string block;
  std::string shared;
  std::map<std::string, std::string> settings;  ///< From --set.
  std::map<std::string, std::string> shapes;
  std::string schedule;
  uint64_t maxPasses = RunLimits{}.passesPerBlock;
  Limits limits;
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  std::string arch;
  std::vector<std::string> nvccFlags;
  std::optional<uint32_t> seed;             ///< For marking an exercise, which otherwise draws one.
  std::vector<LaunchChoice> laterLaunches;  ///< From the second on.
  std::string sourceFile;                   ///< In place of the one that the target names.
  std::string editedSource;                 ///< In place of the source file's text.
  std::vector<std::string> moreSources;     ///< Of a whole program, after `target`.
  std::vector<std::string> arguments;       ///< For its main().
  std::string folder;                       ///< Where it runs, if not in the current one.
  Focus focus;
  std::string card;  ///< For which each launch is to get its `onCard`.

  [[nodiscard]] LaunchChoice choiceFor(size_t launch) const;
  void choose(size_t launch, const LaunchChoice& choice);
  /// What a window was started with holds for all that it opens.
  void takeDeviceAndLimits(const Request& other);
  /// With the setup's launch, values and order in place of its own. The variant and the source stay.
  [[nodiscard]] Request following(const lesson::Setup& setup) const;

  /// Applies a change to each file and folder that it names.
  void changePaths(const std::function<std::filesystem::path(const std::filesystem::path&)>& change);

  bool operator==(const Request&) const = default;
};

/// The request with the CPU in that order, or with no schedule, the device of its own choice.
Request inOrder(Request request, std::string schedule);

/// Whether it names source files with a main(), and no kernel to run alone, as far as that shows without a compiler.
source::MainFunction mainOf(const Request& request);
inline bool mayBeWholeProgram(const Request& request) { return mainOf(request) != source::MainFunction::Absent; }

std::string toJson(const Request& request);
/// Throws an Error for text that toJson did not write.
Request requestFromJson(std::string_view text);

}  // namespace warpwalk::protocol
