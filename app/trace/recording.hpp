#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "trace/cost.hpp"
#include "trace/device/device.hpp"
#include "trace/device/estimate.hpp"
#include "trace/finding.hpp"
#include "trace/memory.hpp"
#include "trace/result/checked_result.hpp"
#include "trace/result/writers.hpp"

namespace warpwalk {

/// The fractions of a buffer's bytes that a launch reads and writes.
struct Traffic {
  double read = 0;
  double written = 0;
};

/// A launch configuration as the user wrote it, with a number or a formula for each dimension.
struct LaunchFormulas {
  std::vector<std::string> grid;
  std::vector<std::string> block;
  std::string shared;
};

/// One launch, with all that was counted and logged while it ran.
struct LaunchRecord {
  Launch launch;
  LaunchFormulas formulas;
  bool refused = false;  ///< It broke one of CUDA's limits, so nothing ran.
  RunEnd end = RunEnd::Finished;
  uint32_t blocksChecked = 0;  ///< The number of blocks that ran to their end.
  bool racesChecked = false;   ///< Whether the race check covered all the memory that those blocks touched.

  Cost cost;
  std::vector<LineCost> lineCosts;     ///< The cost of each line that ran, sorted by line.
  uint64_t idleThreads = 0;            ///< The number of threads that touched no buffer.
  std::vector<Traffic> traffic;        ///< One entry for each buffer. Only a sweep measures it, and it is not stored.
  std::optional<KernelOnCard> onCard;  ///< Present if a card was asked for.
  std::optional<Estimate> estimate;    ///< Present if a card was asked for, unless there is a `whyUnestimated`.
  std::string whyUnestimated;          ///< Worded to follow "since".
  std::vector<BlockRun> blockRuns;     ///< One entry for each block, if a GPU ran the whole grid at once.
  std::string output;                  ///< What the kernel printed with printf.
  uint32_t relievedBlocks = 0;         ///< How many blocks a GPU left to the interpreter.
  Stall stall;                         ///< Why threads were stopped in a loop. Recordings do not store it.

  EventLog log;
  std::vector<uint32_t> keptBlocks;         ///< The blocks whose events are in the log, ascending.
  bool truncated = false;                   ///< The log reached its budget before the kept blocks ended.
  std::optional<double> plainMilliseconds;  ///< The optimised kernel's time on the GPU.
  std::optional<HostedLaunch> hosted;       ///< Present if the launch is part of a whole program.

  std::vector<BufferWriters> writers;  ///< For each buffer that it wrote. Empty if the log has all the events.
  std::vector<WriteLayout> layouts;    ///< For the buffers that its sampled blocks wrote. It is not stored.

  /// Returns null for a line that no thread ran.
  [[nodiscard]] const Cost* costOf(SourceLine line) const;
  /// Whether the log has the events of this block.
  [[nodiscard]] bool keeps(uint32_t block) const { return std::ranges::binary_search(keptBlocks, block); }
  [[nodiscard]] bool hasAllEvents() const { return !truncated && keptBlocks.size() == launch.blockCount(); }
  /// Returns the block that last wrote this byte of a buffer, or kNone if `writers` knows of none.
  [[nodiscard]] uint32_t writerOf(uint64_t buffer, uint64_t offset) const;
  /// Whether the launch can be replayed.
  [[nodiscard]] bool isKept() const { return !hosted || hosted->kept; }
};

struct SourceFile {
  std::string name;
  std::string text;
  std::string path;  ///< Where the compiler read a header. Recordings do not store it.
};

/// A named number that the launch's formulas and the kernel's arguments use.
struct Setting {
  std::string name;
  Value value;
};

/// Something about the launch that the user did not specify, and that warpwalk worked out.
struct Guess {
  std::string subject;  ///< "kernel", "grid", "block", "shared", or a parameter's or buffer's name.
  std::string text;     ///< Such as "in has n = 16 elements".
};

/// What is known of a buffer besides its contents.
struct BufferRole {
  bool output = false;               ///< It is a result, so elements that nothing wrote are reported.
  std::optional<Contents> expected;  ///< Its contents after the serial version has run.
  /// The cells that differ from `expected` by more than rounding explains, ascending.
  std::vector<uint64_t> wrongCells;
};

/// The partial results in a buffer combined into one value, to compare with what the serial version returned.
struct Total {
  uint32_t buffer = 0;         ///< An index into KernelRun::buffers.
  std::string combine;         ///< How the parts are combined: "sum", "max" or "min".
  std::optional<Value> value;  ///< The combined value. Absent if some part was never written.
  Value expected;              ///< What the serial version returned.
};

/// The part of a recording that only a run of kernels has. warpwalk made its launches, one after the other on the same
/// buffers.
struct KernelRun {
  std::vector<Array> buffers;
  std::vector<BufferRole> roles;    ///< One for each buffer.
  std::vector<MemoryImage> memory;  ///< The buffers before each launch, and after the last.
  std::string serialName;           ///< The serial version's function. Empty if there is none to compare with.
  std::optional<Total> total;
};

/// Host code that could not be built, so that a file's kernels ran without it.
struct SetAside {
  std::string reason;           ///< Worded to follow "since", as in "it needs PyTorch".
  std::vector<uint32_t> lines;  ///< Its lines in the first source, ascending.
};

/// An integer macro, constant or enumerator of the user's source.
struct Constant {
  std::string name;  ///< A number that a kernel writes out, such as the side of its tile, is its own name.
  HostPlace place;
  int64_t value = 0;     ///< What it was in this run.
  int64_t inSource = 0;  ///< What the source, as it is written, makes it.
  bool derived = false;  ///< The source computes it from other constants.

  [[nodiscard]] bool isChanged() const { return value != inSource; }
};

/// What a run that was made small stands in for.
struct StandIn {
  std::string launch;  ///< The real launch, as launchText gives it.
  /// The real launch's mistakes that this run does not have, such as "race on line 8".
  std::vector<std::string> lostMistakes;
};

/// Everything about one run. It never changes once made.
struct Recording {
  DeviceKind device = DeviceKind::Cpu;
  std::string deviceName;            ///< The GPU's model, or the card that the interpreter stood in for.
  std::string deviceNote;            ///< Why the CPU was used, if the choice was left to warpwalk.
  std::optional<Schedule> schedule;  ///< Present if one was asked for.

  std::vector<SourceFile> sources;
  std::string ptx;
  std::vector<Setting> settings;
  std::vector<Guess> guesses;
  std::vector<LaunchRecord> launches;
  std::vector<std::string> kernelsNotRun;  ///< The source's kernels that were not launched.
  std::variant<KernelRun, ProgramRun> run;
  /// For a program that is a call of the user's solve(): the buffers that it was given, before and after the call.
  std::optional<KernelRun> solveCall;
  std::optional<SetAside> setAside;
  std::vector<Constant> constants;  ///< Those that the kernels use, and any other that was given a value.
  std::optional<StandIn> standIn;

  std::vector<Finding> findings;
  std::vector<CheckedResult> results;  ///< The buffers that were compared with expected values.
  std::string sweep;  ///< Other launches of the same kernel, as protocol/sweep.hpp stores them. Usually empty.

  /// It is only the beginning of a run that goes on. Files do not store this, and then say that the run was cancelled.
  bool isPreview = false;
  /// It is of an exercise's starter, which writes nothing yet, and its findings have been set aside. Only a window sets
  /// this, and files do not store it.
  bool isOfBareStarter = false;

  /// Whether it is of a whole program, and not of kernels that warpwalk launched.
  [[nodiscard]] bool isProgram() const { return std::holds_alternative<ProgramRun>(run); }
  /// Only for a recording that is not of a whole program.
  [[nodiscard]] const KernelRun& kernels() const { return std::get<KernelRun>(run); }
  KernelRun& kernels() { return std::get<KernelRun>(run); }
  /// Only for a recording of a whole program.
  [[nodiscard]] const ProgramRun& program() const { return std::get<ProgramRun>(run); }
  ProgramRun& program() { return std::get<ProgramRun>(run); }

  // These work for both kinds of run.
  /// Returns the buffers that warpwalk made for the kernels or for solve(), or null if a program made all its own.
  [[nodiscard]] const KernelRun* madeBuffers() const {
    if (!isProgram()) return &kernels();
    return solveCall ? &*solveCall : nullptr;
  }
  [[nodiscard]] bool hasSerialVersion() const { return !isProgram() && !kernels().serialName.empty(); }
  /// Returns null unless a serial version returned a value.
  [[nodiscard]] const Total* total() const { return !isProgram() && kernels().total ? &*kernels().total : nullptr; }
  [[nodiscard]] const std::vector<Array>& buffersOf(uint32_t launch) const;
  /// Returns a buffer's contents just before a launch.
  [[nodiscard]] const Contents& before(uint32_t launch, uint64_t buffer) const;
  /// Returns a buffer's contents just after a launch.
  [[nodiscard]] const Contents& after(uint32_t launch, uint64_t buffer) const;
  /// For a whole program, returns a role that says nothing.
  [[nodiscard]] const BufferRole& roleOf(uint64_t buffer) const;
  /// Returns the result with wrong cells that a finding is about, or null if it is about none.
  [[nodiscard]] const CheckedResult* wrongResultOf(const Finding& finding) const;
  /// Returns the result with wrong cells that a buffer holds once this launch, and those in sequence with it, have run.
  [[nodiscard]] const CheckedResult* wrongResultIn(uint32_t launch, uint64_t buffer) const;
  [[nodiscard]] bool hasWrongCells() const;
  /// Returns the first of the launches that led up to this one with no host code between them.
  [[nodiscard]] uint32_t firstInSequence(uint32_t launch) const { return isProgram() ? launch : 0; }

  /// Returns the sum over all the launches.
  [[nodiscard]] Cost cost() const;
  /// Returns null if there is no error.
  [[nodiscard]] const Finding* firstError() const;
  /// Returns the first error, or else the note that warpwalk stopped at a limit of its own. With neither, it returns
  /// null, and the run's results can be judged.
  [[nodiscard]] const Finding* firstObstacle() const;
  [[nodiscard]] bool hasErrors() const;
  [[nodiscard]] bool hasWarnings() const;
  [[nodiscard]] bool wasCancelled() const {
    if (isProgram()) return program().end == ProgramRun::End::Cancelled;
    return !launches.empty() && launches.back().end == RunEnd::Cancelled;
  }
  [[nodiscard]] bool has(FindingKind kind) const;
  /// Whether one of the guesses has this Guess::subject.
  [[nodiscard]] bool isGuessed(std::string_view subject) const;
  /// Returns the text of a source file, or null if it was not kept.
  [[nodiscard]] const std::string* sourceOf(std::string_view file) const;
};

/// Adds a warning if a whole program's exit code is not 0, unless an error already explains that.
void addFailedExit(Recording& recording);

/// Formats a launch as code, with numbers: "sum<<<2, 4, 16>>>(in, out, 20)".
std::string launchText(const Recording& recording, uint32_t launch);
/// Formats a launch in the same way. If `nameOf` is given, it supplies the name to show for the buffer with an index.
std::string launchText(const LaunchRecord& record, const MemoryMap& map,
                       const std::function<std::string(uint32_t)>& nameOf = nullptr);
/// Formats only the part before the arguments: "sum<<<2, 4, 16>>>".
std::string configurationText(const Launch& launch);
/// Says in words which formulas gave the grid and the block, as in "3 blocks, from (n + 3) / 4". It is empty if they
/// compute nothing.
std::string launchFormulasText(const LaunchRecord& record);

}  // namespace warpwalk
