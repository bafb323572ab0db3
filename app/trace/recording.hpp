#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "trace/cost.hpp"
#include "trace/device.hpp"
#include "trace/finding.hpp"
#include "trace/memory.hpp"

namespace warpwalk {

/// The shares of a buffer's bytes that a launch reads, and that it writes.
struct Traffic {
  double read = 0;
  double written = 0;
};

/// A launch as it was written: numbers or formulas, one for each dimension.
struct LaunchFormulas {
  std::vector<std::string> grid;
  std::vector<std::string> block;
  std::string shared;
};

struct LaunchRecord {
  Launch launch;
  LaunchFormulas formulas;
  bool refused = false;  ///< It broke one of CUDA's limits, so nothing ran.
  RunEnd end = RunEnd::Finished;
  uint32_t blocksChecked = 0;
  bool racesChecked = false;  ///< In all the memory that those blocks touched.
  Cost cost;
  std::vector<LineCost> lineCosts;     ///< Ascending.
  uint64_t idleThreads = 0;            ///< That touch no buffer.
  std::vector<Traffic> traffic;        ///< By buffer. Only a sweep measures it, and no file holds it.
  std::optional<KernelOnCard> onCard;  ///< If a card was asked for.
  std::vector<BlockRun> blockRuns;     ///< By block, from a GPU that ran the launch in one piece.
  std::string output;                  ///< From printf.
  EventLog log;
  std::vector<uint32_t> keptBlocks;         ///< The blocks whose events are in the log, ascending.
  bool truncated = false;                   ///< The log ends before its blocks did.
  std::optional<double> plainMilliseconds;  ///< The optimised kernel's time on the GPU.
  std::optional<HostedLaunch> hosted;       ///< In a whole program.

  /// Null for a line that no thread ran.
  [[nodiscard]] const Cost* costOf(SourceLine line) const;
  [[nodiscard]] bool keeps(uint32_t block) const { return std::ranges::binary_search(keptBlocks, block); }
  [[nodiscard]] bool hasAllEvents() const { return !truncated && keptBlocks.size() == launch.blockCount(); }
  /// Whether it can be played.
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

/// Something about the launch that the user did not say and warpwalk worked out.
struct Guess {
  std::string subject;  ///< "kernel", "grid", "block", "shared", or a parameter's or buffer's name.
  std::string text;     ///< Such as "in has n = 16 elements".
};

/// What is known of a buffer besides its contents.
struct BufferRole {
  bool output = false;
  std::optional<Contents> expected;  ///< From the serial version.
  std::vector<uint64_t> wrongCells;  ///< Ascending: those that differ from it by more than rounding explains.
};

/// The elements of a buffer of partial results, combined, beside what the serial version returned.
struct Total {
  uint32_t buffer = 0;
  std::string combine;         ///< "sum", "max" or "min".
  std::optional<Value> value;  ///< Nothing if some part was never written.
  Value expected;
};

/// The part of a recording that only a run of kernels has. warpwalk made its launches, one after the other on the same
/// buffers.
struct KernelRun {
  std::vector<Array> buffers;
  std::vector<BufferRole> roles;    ///< One for each buffer.
  std::vector<MemoryImage> memory;  ///< Before each launch, and after the last.
  std::string serialName;           ///< Empty when there was nothing to compare against.
  std::optional<Total> total;
};

/// Everything about one run. It never changes once made.
struct Recording {
  DeviceKind device = DeviceKind::Cpu;
  std::string deviceName;            ///< The GPU's model.
  std::string deviceNote;            ///< Why the CPU was taken, where the choice was left to warpwalk.
  std::optional<Schedule> schedule;  ///< Present if one was asked for.

  std::vector<SourceFile> sources;
  std::string ptx;
  std::vector<Setting> settings;
  std::vector<Guess> guesses;
  std::vector<LaunchRecord> launches;
  std::vector<std::string> kernelsNotRun;  ///< The source's other kernels.
  std::variant<KernelRun, ProgramRun> run;

  std::vector<Finding> findings;
  std::string sweep;  ///< Other launches of the same kernel, as protocol/sweep.hpp stores them. Mostly empty.

  /// Whether it is of a whole program, and not of kernels that warpwalk launched.
  [[nodiscard]] bool isProgram() const { return std::holds_alternative<ProgramRun>(run); }
  /// Only for a recording that is not of a whole program.
  [[nodiscard]] const KernelRun& kernels() const { return std::get<KernelRun>(run); }
  KernelRun& kernels() { return std::get<KernelRun>(run); }
  /// Only for a recording of a whole program.
  [[nodiscard]] const ProgramRun& program() const { return std::get<ProgramRun>(run); }
  ProgramRun& program() { return std::get<ProgramRun>(run); }

  // These work for both kinds of run.
  [[nodiscard]] bool hasSerialVersion() const { return !isProgram() && !kernels().serialName.empty(); }
  /// Null unless a serial version returned a value.
  [[nodiscard]] const Total* total() const { return !isProgram() && kernels().total ? &*kernels().total : nullptr; }
  [[nodiscard]] const std::vector<Array>& buffersOf(uint32_t launch) const;
  [[nodiscard]] const Contents& before(uint32_t launch, uint64_t buffer) const;
  [[nodiscard]] const Contents& after(uint32_t launch, uint64_t buffer) const;
  [[nodiscard]] const BufferRole& roleOf(uint64_t buffer) const;
  /// The first of the launches that led up to this one with no host code between them.
  [[nodiscard]] uint32_t firstInSequence(uint32_t launch) const { return isProgram() ? launch : 0; }

  /// Of all the launches.
  [[nodiscard]] Cost cost() const;
  /// Null if it has none.
  [[nodiscard]] const Finding* firstError() const;
  [[nodiscard]] bool hasErrors() const;
  [[nodiscard]] bool hasWarnings() const;
  [[nodiscard]] bool wasCancelled() const { return isProgram() && program().end == ProgramRun::End::Cancelled; }
  [[nodiscard]] bool has(FindingKind kind) const;
  [[nodiscard]] bool isGuessed(std::string_view subject) const;
  /// The text of a source file; null if it was not kept.
  [[nodiscard]] const std::string* sourceOf(std::string_view file) const;
};

/// Warns of a program whose exit code is not 0, unless an error explains that.
void addFailedExit(Recording& recording);

/// "sum<<<2, 4, 16>>>(in, out, 20)", with "n / 16 = 0" for a part that was given as a formula.
std::string launchText(const Recording& recording, uint32_t launch);
/// `nameOf` gives the name for the buffer with an index, in place of its own.
std::string launchText(const LaunchRecord& record, const MemoryMap& map,
                       const std::function<std::string(uint32_t)>& nameOf = nullptr);

}  // namespace warpwalk
