#include "trace/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk {
namespace {

/// What a kind of finding means for the other findings and for lessons.
enum class Role : uint8_t {
  Cause,       ///< A mistake that can leave a result wrong or unwritten.
  Advice,      ///< A note on how a kernel is launched or written.
  CostAdvice,  ///< Advice on speed.
  Other,
};

struct KindFacts {
  FindingKind kind;
  std::string_view name;
  Severity severity;
  Role role;
};

/// One row for each kind, in the order in which a launch's findings are reported.
constexpr auto kKinds = std::to_array<KindFacts>({
    {FindingKind::InvalidLaunch, "invalid-launch", Severity::Error, Role::Cause},
    {FindingKind::InvalidPointer, "invalid-pointer", Severity::Error, Role::Cause},
    {FindingKind::Misaligned, "misaligned", Severity::Error, Role::Cause},
    {FindingKind::OutOfBounds, "out-of-bounds", Severity::Error, Role::Cause},
    {FindingKind::BarrierDivergence, "barrier-divergence", Severity::Error, Role::Cause},
    {FindingKind::Race, "race", Severity::Error, Role::Cause},
    {FindingKind::MissingSync, "missing-sync", Severity::Error, Role::Cause},
    {FindingKind::UninitializedRead, "uninitialized-read", Severity::Error, Role::Cause},
    {FindingKind::DivideByZero, "divide-by-zero", Severity::Error, Role::Cause},
    {FindingKind::Overflow, "overflow", Severity::Error, Role::Cause},
    {FindingKind::InvalidCopy, "invalid-copy", Severity::Error, Role::Cause},
    {FindingKind::LibraryArgument, "library-argument", Severity::Error, Role::Cause},
    {FindingKind::Assertion, "assertion", Severity::Error, Role::Cause},
    {FindingKind::NoProgress, "no-progress", Severity::Error, Role::Cause},
    {FindingKind::UnwrittenOutput, "unwritten-output", Severity::Error, Role::Other},
    {FindingKind::WrongResult, "wrong-result", Severity::Error, Role::Other},
    {FindingKind::SharedAlias, "shared-alias", Severity::Warning, Role::Cause},
    {FindingKind::DroppedValue, "dropped-value", Severity::Warning, Role::Cause},
    {FindingKind::NotANumber, "not-a-number", Severity::Warning, Role::Cause},
    {FindingKind::MemsetBytes, "memset-bytes", Severity::Warning, Role::Other},
    {FindingKind::PointerSize, "pointer-size", Severity::Warning, Role::Other},
    {FindingKind::UnreadResult, "unread-result", Severity::Warning, Role::Other},
    {FindingKind::Leak, "leak", Severity::Warning, Role::Other},
    {FindingKind::UntimedWork, "untimed-work", Severity::Warning, Role::Other},
    {FindingKind::LimitReached, "limit-reached", Severity::Note, Role::Other},
    {FindingKind::NeedsCard, "needs-card", Severity::Note, Role::Other},
    {FindingKind::Rounding, "rounding", Severity::Note, Role::Other},
    {FindingKind::SerialUnused, "serial-unused", Severity::Note, Role::Other},
    {FindingKind::OptimisedDiffers, "optimised-differs", Severity::Note, Role::Other},
    {FindingKind::Crash, "crash", Severity::Error, Role::Other},
    {FindingKind::FailedCall, "failed-call", Severity::Note, Role::Other},
    {FindingKind::RemovedCall, "removed-call", Severity::Warning, Role::Other},
    {FindingKind::LostOutput, "lost-output", Severity::Note, Role::Other},
    {FindingKind::NotGpuTime, "not-gpu-time", Severity::Note, Role::Other},
    {FindingKind::SkippedBarrier, "skipped-barrier", Severity::Note, Role::Advice},
    {FindingKind::DuplicateWrite, "duplicate-write", Severity::Note, Role::Advice},
    {FindingKind::IdleBlocks, "idle-blocks", Severity::Note, Role::Advice},
    {FindingKind::PartialWarp, "partial-warp", Severity::Note, Role::Advice},
    {FindingKind::Uncoalesced, "uncoalesced", Severity::Note, Role::CostAdvice},
    {FindingKind::BankConflict, "bank-conflict", Severity::Note, Role::CostAdvice},
    {FindingKind::DivergentBranch, "divergent-branch", Severity::Note, Role::CostAdvice},
    {FindingKind::CompilerWarning, "compiler-warning", Severity::Warning, Role::Other},
    {FindingKind::ProgramFailed, "program-failed", Severity::Warning, Role::Other},
    {FindingKind::NothingDone, "nothing-done", Severity::Warning, Role::Other},
    {FindingKind::PrintFormat, "printf-format", Severity::Warning, Role::Other},
});

const KindFacts& factsOf(FindingKind kind) { return kKinds.at(reportRankOf(kind)); }

bool isAdviceRole(Role role) { return role == Role::Advice || role == Role::CostAdvice; }

}  // namespace

size_t reportRankOf(FindingKind kind) { return std::ranges::find(kKinds, kind, &KindFacts::kind) - kKinds.begin(); }

bool isKnown(FindingKind kind) { return reportRankOf(kind) < kKinds.size(); }

std::vector<FindingKind> adviceKinds() {
  std::vector<FindingKind> kinds;
  for (const KindFacts& facts : kKinds) {
    if (isAdviceRole(facts.role)) kinds.push_back(facts.kind);
  }
  return kinds;
}

std::string_view nameOf(FindingKind kind) { return factsOf(kind).name; }

std::string_view nameOf(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"error", "warning", "note"};
  return kNames.at(static_cast<size_t>(severity));
}

std::string Finding::message() const {
  std::string whole = guessNote.empty() ? "" : guessNote + ' ';
  if (leadLine) whole += fmt::format("Line {}: ", *leadLine);
  return whole + text;
}

Severity Finding::severity() const { return ownSeverity.value_or(factsOf(kind).severity); }

bool Finding::isAdvice() const { return isAdviceRole(factsOf(kind).role); }

bool Finding::isAboutCost() const { return factsOf(kind).role == Role::CostAdvice; }

bool Finding::mayCauseWrongResults() const { return factsOf(kind).role == Role::Cause && severity() != Severity::Note; }

bool Finding::skipsAccesses() const {
  return kind == FindingKind::InvalidLaunch || kind == FindingKind::InvalidPointer || kind == FindingKind::Misaligned ||
         kind == FindingKind::OutOfBounds || replaces.has_value();
}

bool Finding::spoilsEveryBuffer() const {
  return kind == FindingKind::InvalidLaunch || kind == FindingKind::InvalidPointer || kind == FindingKind::Assertion ||
         replaces == FindingKind::InvalidPointer;
}

bool Finding::concerns(std::string_view name) const {
  return array == name || std::ranges::find(otherArrays, name) != otherArrays.end();
}

void Finding::addLine(uint32_t line) {
  if (line != 0 && std::ranges::count(lines, line) == 0) lines.push_back(line);
}

Finding findingAt(const HostPlace& place, FindingKind kind, const std::string& text, std::string hint) {
  Finding finding{.kind = kind, .text = text, .hint = std::move(hint), .launch = kNone};
  if (place.line == 0) {
    finding.text = "In the program, " + text;
    return finding;
  }
  finding.file = place.file;
  finding.lines = {place.line};
  finding.leadLine = place.line;
  return finding;
}

}  // namespace warpwalk
