#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/dimensions.hpp"
#include "trace/program_run.hpp"

namespace warpwalk {

/// In the order in which a launch's findings are reported: causes first. Recordings store these numbers.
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
  // The notes on how a kernel is launched or written, which a lesson shows only if it asks for them.
  SkippedBarrier,
  DuplicateWrite,
  IdleBlocks,
  PartialWarp,
  Uncoalesced,
  BankConflict,
  DivergentBranch,
  // Warnings, but for RemovedCall above.
  CompilerWarning,
  ProgramFailed,
  NothingDone,
  PrintFormat,
};
inline constexpr FindingKind kFirstAdvice = FindingKind::SkippedBarrier;
inline constexpr FindingKind kLastAdvice = FindingKind::DivergentBranch;
inline constexpr FindingKind kLastFindingKind = FindingKind::PrintFormat;

/// A warning is very likely a mistake, but not certainly. The gravest comes first.
enum class Severity : uint8_t { Error, Warning, Note };

/// The name in the JSON output, such as "out-of-bounds".
std::string_view nameOf(FindingKind kind);
std::string_view nameOf(Severity severity);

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
  std::string message;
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

  [[nodiscard]] Severity severity() const;
  [[nodiscard]] bool isError() const { return severity() == Severity::Error; }
  [[nodiscard]] bool isWarning() const { return severity() == Severity::Warning; }
  [[nodiscard]] bool isAdvice() const { return kind >= kFirstAdvice && kind <= kLastAdvice; }
  [[nodiscard]] bool isAboutCost() const { return kind >= FindingKind::Uncoalesced && kind <= kLastAdvice; }
  [[nodiscard]] bool concerns(std::string_view name) const;
  [[nodiscard]] ThreadAtSite witnessAtSite() const { return {witness, site, address}; }
  /// Adds to `lines`, unless it is there or unknown.
  void addLine(uint32_t line);
};

/// A finding about host code. The message follows "Line 12: ".
Finding findingAt(const HostPlace& place, FindingKind kind, const std::string& message, std::string hint);

}  // namespace warpwalk
