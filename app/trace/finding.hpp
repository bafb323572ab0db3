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
  MissingSync,
  DivideByZero,
  Overflow,
  NotANumber,
  DroppedValue,
  SharedAlias,
  MemsetBytes,
  PointerSize,
  UnreadResult,
  Leak,
  UntimedWork,
  LimitReached,
  NeedsCard,
  LibraryArgument,
  SerialUnused,
};

/// A warning is very likely a mistake, but not certainly. The values are ordered, with the gravest first.
enum class Severity : uint8_t { Error, Warning, Note };

/// Returns the name in the JSON output, such as "out-of-bounds".
std::string_view nameOf(FindingKind kind);
std::string_view nameOf(Severity severity);

/// Whether this warpwalk has a kind with that number. A damaged recording may hold any number.
bool isKnown(FindingKind kind);
/// A launch's findings are sorted by this number, which puts causes before their effects.
size_t reportRankOf(FindingKind kind);
/// Returns the kinds for which Finding::isAdvice holds.
std::vector<FindingKind> adviceKinds();

/// One of the three values between a launch's <<< and >>>, the registers that its block needs, or the blocks that a
/// cooperative launch needs at once.
enum class LaunchPart : uint8_t { Grid, Block, SharedMemory, Registers, ResidentBlocks };

/// One thread's execution of one site.
struct ThreadAtSite {
  ThreadId thread;
  uint32_t site = kNone;  ///< An index into Program::sites.
  uint64_t address = 0;   ///< The address that the thread accessed, if the site is an access.
};

/// A label to show under a line of the source, as a compiler's diagnostic does.
struct Remark {
  uint32_t line = 0;
  std::string subject;  ///< The name in that line to underline. Empty for the whole line.
  std::string text;
  bool assigned = false;  ///< Whether to underline the subject where it is on the left of an assignment.
};

/// Threads of one block that all do the same thing, such as waiting at one barrier or skipping it.
struct ThreadGroup {
  std::vector<uint32_t> threads;  ///< Their flat indices in the block, ascending.
  std::string text;               ///< What they do, such as "wait at the barrier on line 12".
  bool atFault = false;           ///< Whether these are the threads that make the mistake.
};

/// An error, a warning or a note about a run. Its *witness* is one thread that shows the mistake.
struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  /// Set where this case is more or less certain than its kind usually is. Use `severity()` to read it.
  std::optional<Severity> ownSeverity;
  /// What is wrong. Users see it through `message()`, which may put `guessNote` and `leadLine` before it.
  std::string text;
  std::string hint;             ///< How to fix it.
  std::string file;             ///< The source file that `lines` are in.
  std::vector<uint32_t> lines;  ///< The lines that are involved, the main one first.
  uint32_t launch = 0;          ///< An index into Recording::launches, or kNone for a finding about host code.
  uint64_t count = 1;           ///< How many threads, elements or the like are affected.

  uint32_t site = kNone;  ///< The site of the witness's mistake, or kNone if there is no witness.
  ThreadId witness;
  uint64_t address = 0;                  ///< The witness's address, or that of the first wrong or unwritten cell.
  std::string array;                     ///< The name of the array that it concerns, if there is one.
  std::vector<std::string> otherArrays;  ///< Further arrays that have the same mistake for the same reason.
  std::optional<ThreadAtSite> conflictingAccess;  ///< For a race, the access that conflicts with the witness's.
  /// For a barrier or a hang, what the threads of the witness's block do.
  std::vector<ThreadGroup> threadGroups;
  std::vector<Remark> remarks;
  uint32_t pass = kNone;  ///< The iteration, from 0, of the loop around the barrier or warp function.
  /// The items of a program's timeline that it is about, ascending. A missing synchronisation has its two ends here.
  std::vector<uint32_t> timelineItems;

  /// The line that the message opens with, as in "Line 12: ". A report that shows the place itself can leave that out.
  std::optional<uint32_t> leadLine;
  /// A sentence that names the guesses which the finding rests on. Empty if it rests on none.
  std::string guessNote;
  /// For an invalid launch, the part that CUDA refuses. Recordings do not store it.
  std::optional<LaunchPart> refusedPart;
  /// The kind of the bad access that this mistake caused, and that it is reported in place of. It is not stored.
  std::optional<FindingKind> replaces;
  /// It is reported before the launch's other findings whatever its kind, since it may cause any. It is not stored.
  bool comesFirst = false;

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

  /// Whether the name is that of `array` or of one of `otherArrays`.
  [[nodiscard]] bool concerns(std::string_view name) const;
  [[nodiscard]] ThreadAtSite witnessAtSite() const { return {witness, site, address}; }
  /// Appends a line to `lines`, unless it is already there or is 0.
  void addLine(uint32_t line);
};

/// Makes a finding about host code. `text` is the part of the message that follows "Line 12: ".
Finding findingAt(const HostPlace& place, FindingKind kind, const std::string& text, std::string hint);

}  // namespace warpwalk
