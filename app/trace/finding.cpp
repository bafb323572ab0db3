#include "trace/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk {

std::string_view nameOf(FindingKind kind) {
  constexpr std::array<std::string_view, static_cast<size_t>(kLastFindingKind) + 1> kNames{
      "invalid-launch",     "invalid-pointer",    "misaligned",
      "out-of-bounds",      "barrier-divergence", "race",
      "uninitialized-read", "invalid-copy",       "assertion",
      "no-progress",        "unwritten-output",   "wrong-result",
      "rounding",           "optimised-differs",  "crash",
      "failed-call",        "removed-call",       "lost-output",
      "not-gpu-time",       "skipped-barrier",    "duplicate-write",
      "idle-blocks",        "partial-warp",       "uncoalesced",
      "bank-conflict",      "divergent-branch"};
  return kNames.at(static_cast<size_t>(kind));
}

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
