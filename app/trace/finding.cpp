#include "trace/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk {
namespace {

struct KindFacts {
  std::string_view name;
  Severity severity;
};

constexpr std::array<KindFacts, static_cast<size_t>(kLastFindingKind) + 1> kKinds{{
    {"invalid-launch", Severity::Error},
    {"invalid-pointer", Severity::Error},
    {"misaligned", Severity::Error},
    {"out-of-bounds", Severity::Error},
    {"barrier-divergence", Severity::Error},
    {"race", Severity::Error},
    {"uninitialized-read", Severity::Error},
    {"invalid-copy", Severity::Error},
    {"assertion", Severity::Error},
    {"no-progress", Severity::Error},
    {"unwritten-output", Severity::Error},
    {"wrong-result", Severity::Error},
    {"rounding", Severity::Note},
    {"optimised-differs", Severity::Note},
    {"crash", Severity::Error},
    {"failed-call", Severity::Note},
    {"removed-call", Severity::Warning},
    {"lost-output", Severity::Note},
    {"not-gpu-time", Severity::Note},
    {"skipped-barrier", Severity::Note},
    {"duplicate-write", Severity::Note},
    {"idle-blocks", Severity::Note},
    {"partial-warp", Severity::Note},
    {"uncoalesced", Severity::Note},
    {"bank-conflict", Severity::Note},
    {"divergent-branch", Severity::Note},
    {"compiler-warning", Severity::Warning},
    {"program-failed", Severity::Warning},
    {"nothing-done", Severity::Warning},
    {"printf-format", Severity::Warning},
}};

}  // namespace

std::string_view nameOf(FindingKind kind) { return kKinds.at(static_cast<size_t>(kind)).name; }

std::string_view nameOf(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"error", "warning", "note"};
  return kNames.at(static_cast<size_t>(severity));
}

Severity Finding::severity() const { return kKinds.at(static_cast<size_t>(kind)).severity; }

bool Finding::concerns(std::string_view name) const {
  return array == name || std::ranges::find(otherArrays, name) != otherArrays.end();
}

void Finding::addLine(uint32_t line) {
  if (line != 0 && std::ranges::count(lines, line) == 0) lines.push_back(line);
}

Finding findingAt(const HostPlace& place, FindingKind kind, const std::string& message, std::string hint) {
  if (place.line == 0) return {kind, "In the program, " + message, std::move(hint), "", {}, kNone};
  return {kind, fmt::format("Line {}: {}", place.line, message), std::move(hint), place.file, {place.line}, kNone};
}

}  // namespace warpwalk
