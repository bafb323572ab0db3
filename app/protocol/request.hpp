#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lesson/teaching.hpp"
#include "protocol/small_launch.hpp"
#include "source/source_scan.hpp"
#include "trace/device/console.hpp"
#include "trace/device/device.hpp"
#include "trace/device/limits.hpp"

namespace warpwalk::protocol {

/// What to run, as the command line or the window's controls say it. What it leaves out comes from the target's launch
/// file, or is guessed.
struct Request {
  std::string target;  ///< A lesson's id, or the path of a source, a launch file or a recording.
  std::optional<std::string> variant;
  std::optional<DeviceKind> device;  ///< Without one, the run takes a GPU if there is a usable one.

  // The first launch, as in a LaunchChoice.
  std::optional<std::string> kernel;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::optional<std::string> shared;

  std::map<std::string, std::string> settings;  ///< From --set.
  std::map<std::string, std::string> shapes;    ///< From --shape.
  std::map<std::string, std::string> expected;  ///< From --expect.
  std::optional<Schedule> schedule;
  uint64_t maxPasses = RunLimits{}.passesPerBlock;  ///< The loop passes of a block. The default is not a hard limit.
  Limits limits;

  // For the compiler.
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  std::optional<std::string> arch;
  bool cardLacksAsyncCopies = false;  ///< The engine sets this from the GPU that it has, so it is not sent.
  std::vector<std::string> nvccFlags;
  bool leavesBuffersEmpty = false;  ///< The engine sets this where it fills them itself, so it is not sent either.

  std::optional<uint32_t> seed;             ///< For marking an exercise, which otherwise draws a seed.
  std::vector<LaunchChoice> laterLaunches;  ///< The launches from the second on.
  std::optional<std::string> sourceFile;    ///< Replaces the source file that the target names.
  std::optional<std::string> editedSource;  ///< Replaces the source file's text. It may be empty.

  // For a whole program.
  std::vector<std::string> moreSources;  ///< The source files after `target`.
  std::vector<std::string> arguments;    ///< Passed to its main().
  std::optional<std::string> folder;     ///< Where it runs, if not in the current folder.

  Focus focus;  ///< The launch and the block whose events the recording must keep.
  /// The card that the interpreter stands in for, and for which each launch gets its LaunchRecord::onCard and its
  /// estimate.
  std::optional<std::string> card;
  bool wantsOccupancy = false;       ///< Whether launches get those for the usual card, if `card` names none.
  std::optional<SmallLaunch> small;  ///< Present if a small stand-in runs in place of one of the target's launches.

  /// What the user has changed of the launch with this index.
  [[nodiscard]] LaunchChoice choiceFor(size_t launch) const;
  /// Replaces what the user has changed of the launch with this index.
  void choose(size_t launch, const LaunchChoice& choice);

  /// Copies the options that a window was started with, which hold for everything that it opens.
  void takeDeviceAndLimits(const Request& other);

  /// A copy with the setup's launch, values and schedule in place of its own. The variant and the source stay.
  [[nodiscard]] Request following(const lesson::Setup& setup) const;

  /// Applies a change to each file and folder that the request names.
  void changePaths(const std::function<std::filesystem::path(const std::filesystem::path&)>& change);

  /// Corrects the paths of lessons' kernels that are given as the first release had them, with no chapter's folder.
  void followMovedKernels();

  bool operator==(const Request&) const = default;
};

/// The request, run on the CPU with that schedule. With no schedule, the request no longer insists on a GPU either.
Request inOrder(Request request, std::optional<Schedule> schedule);

/// Whether the request names a lesson or a launch file whose source runs as a whole program.
bool namesProgramLesson(const Request& request);
/// For such a request, returns one that names the source itself. Returns any other as it is.
Request namingItsSource(Request request);

/// Whether the request names source files with a main(), and no kernel to run alone, as far as that shows without a
/// compiler.
source::MainFunction mainOf(const Request& request);
/// Whether the request has a main(), counting one that the preprocessor may remove.
inline bool mayBeWholeProgram(const Request& request) { return mainOf(request) != source::MainFunction::Absent; }

}  // namespace warpwalk::protocol
