#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/dimensions.hpp"
#include "trace/program_run.hpp"

namespace warpwalk {

/// Recordings store these numbers, so a new kind goes at the end. Nothing else depends on their order: the table in
/// finding.cpp says what each kind is, and where it comes in a report.
enum class FindingKind : uint8_t {
  InvalidLaunch,
  InvalidPointer,
  Misaligned,
  OutOfBounds,
  BarrierDivergence,
  Race,
  UninitializedRead,
  InvalidCopy,
  Assertion,
  NoProgress,
  UnwrittenOutput,
  WrongResult,
  Rounding,
  OptimisedDiffers,
  Crash,
  FailedCall,
  RemovedCall,
  LostOutput,
  NotGpuTime,
  SkippedBarrier,
  DuplicateWrite,
  IdleBlocks,
  PartialWarp,
  Uncoalesced,
  BankConflict,
  DivergentBranch,
  CompilerWarning,
  ProgramFailed,
  NothingDone,
  PrintFormat,
};

/// A warning is very likely a mistake, but not certainly. The gravest comes first.
enum class Severity : uint8_t { Error, Warning, Note };

/// The name in the JSON output, such as "out-of-bounds".
std::string_view nameOf(FindingKind kind);
std::string_view nameOf(Severity severity);

/// Whether this warpwalk has a kind with that number. A damaged recording may hold any number.
bool isKnown(FindingKind kind);
/// A launch's findings are sorted by this number, which puts causes before their effects.
size_t reportRankOf(FindingKind kind);
/// The kinds for which Finding::isAdvice holds.
std::vector<FindingKind> adviceKinds();

/// One of the three values between a launch's <<< and >>>.
enum class LaunchPart : uint8_t { Grid, Block, SharedMemory };

/// One thread at one site.
struct ThreadAtSite {
  ThreadId thread;
  uint32_t site = kNone;
  uint64_t address = 0;  ///< If the site is an access.
};

/// Words to put under a line of the source.
struct Remark {
  uint32_t line = 0;
  std::string subject;  ///< The name in that line that they are about; empty for the whole line.
  std::string text;
  bool assigned = false;  ///< Whether it means the subject on the left of an assignment.
};

/// Threads of one block that are all in one place, or all missing from it.
struct ThreadGroup {
  std::vector<uint32_t> threads;
  std::string text;  ///< Such as "wait on line 12".
  bool atFault = false;
};

struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  /// What is wrong. Users see it through `message()`, which may put `guessNote` and `leadLine` before it.
  std::string text;
  std::string hint;
  std::string file;
  std::vector<uint32_t> lines;
  uint32_t launch = 0;  ///< kNone for a finding about host code.
  uint64_t count = 1;
  uint32_t site = kNone;  ///< Where the witness did it, if one thread shows the mistake.
  ThreadId witness;
  uint64_t address = 0;                   ///< Of the witness's access, or of the first element that nothing wrote.
  std::string array;                      ///< The array that it concerns, if one,
  std::vector<std::string> otherArrays;   ///< and those that have the same mistake for the same reason.
  std::optional<ThreadAtSite> rival;      ///< The access that the witness's races with.
  std::vector<ThreadGroup> threadGroups;  ///< Of the witness's block, where threads wait for each other.
  std::vector<Remark> remarks;
  uint32_t pass = kNone;  ///< Of the loop around a barrier or a collective.

  /// The line that the message opens with, as in "Line 12: ". A report that shows the place itself can leave that out.
  std::optional<uint32_t> leadLine;
  /// A sentence that names the guesses which the finding rests on. Empty if it rests on none.
  std::string guessNote;
  /// For an invalid launch, the part that CUDA refuses. Recordings do not store it.
  std::optional<LaunchPart> refusedPart;

  /// The whole message, such as "Line 12: 2 threads read past the end of in."
  [[nodiscard]] std::string message() const;

  [[nodiscard]] Severity severity() const;
  [[nodiscard]] bool isError() const { return severity() == Severity::Error; }
  [[nodiscard]] bool isWarning() const { return severity() == Severity::Warning; }
  /// Whether it is a note on how a kernel is launched or written. A lesson shows such a note only if it asks for it.
  [[nodiscard]] bool isAdvice() const;
  /// Whether it is advice on speed, which comes from the launch's counts.
  [[nodiscard]] bool isAboutCost() const;
  /// Whether it is a mistake that can leave a result wrong or unwritten.
  [[nodiscard]] bool mayCauseWrongResults() const;
  /// Whether accesses did not happen because of it: the launch was refused, or bad accesses were skipped.
  [[nodiscard]] bool skipsAccesses() const;
  /// Whether it may have kept threads from writing to any buffer, and not only to those that it concerns.
  [[nodiscard]] bool spoilsEveryBuffer() const;

  [[nodiscard]] bool concerns(std::string_view name) const;
  [[nodiscard]] ThreadAtSite witnessAtSite() const { return {witness, site, address}; }
  /// Adds to `lines`, unless it is there or unknown.
  void addLine(uint32_t line);
};

/// A finding about host code. `text` follows "Line 12: ".
Finding findingAt(const HostPlace& place, FindingKind kind, const std::string& text, std::string hint);

}  // namespace warpwalk
