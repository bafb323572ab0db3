#include "replay/closeup/worked_step.hpp"

#include <fmt/ranges.h>

#include "replay/activity.hpp"
#include "replay/sample.hpp"

namespace warpwalk::replay {
namespace {

/// Joins the forms of one value with equals signs, and leaves out each that repeats the one before.
std::string equationOf(std::vector<std::string> forms) {
  std::erase(forms, "");
  forms.erase(std::ranges::unique(forms).begin(), forms.end());
  return fmt::format("{}", fmt::join(forms, " = "));
}

std::string workedAssignment(const ValueGraph& graph, uint32_t variable) {
  const Formula formula = graph.formulaOf(graph[variable].operands[0]);
  return equationOf(
      {graph[variable].name, formula.withNames, formula.withNumbers, graph.textOf(graph[variable].value)});
}

std::string workedAccess(const Replay& replay, ThreadId thread, const Piece& piece) {
  const Event& event = replay.eventOf(piece);
  const Site& site = replay.program().sites[event.site];
  const uint32_t lane = thread.thread % kWarpSize;
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const std::string name = replay.map().nameAt(words[kAddressColumn], site.bytes);
  if (hasLane(event.flagged, lane)) return name + " is skipped";

  const Sample sample(replay, thread, piece);
  if (sample.trace == nullptr || site.bytes > sizeof(uint64_t)) return fmt::format("{} {}", verbOf(site), name);
  const auto logged = [&](uint32_t column) {
    return sample.trace->graph.textOf(valueOfAccess(replay.program(), replay.map(), event, words, column));
  };
  if (site.kind == SiteKind::Load) return fmt::format("{} is {}", name, logged(kValueColumn));
  if (site.kind == SiteKind::Atomic) {
    return fmt::format("{} goes from {} to {}", name, logged(kValueColumn), logged(kAtomicResultColumn));
  }
  const Formula formula = sample.formula();
  return equationOf({name, formula.withNames, formula.withNumbers, logged(kValueColumn)});
}

}  // namespace

std::vector<std::string> workedStep(const Replay& replay, ThreadId thread, uint32_t step) {
  const uint32_t lane = thread.thread % kWarpSize;
  std::vector<Piece> pieces = replay.timeline().piecesOfWarpAt(thread, step);
  std::erase_if(pieces, [&](const Piece& piece) { return !hasLane(piece.lanes, lane); });
  if (pieces.empty()) return {};

  const Event& event = replay.eventOf(pieces.back());
  const Site& site = replay.program().sites[event.site];
  const Sample sample(replay, thread, pieces.back());
  if (site.kind == SiteKind::Branch) {
    const Formula formula = sample.formula();
    if (formula.withNames.empty()) return {};
    const char* outcome = conditionHolds(replay, event, lane) ? "true" : "false";
    if (formula.withNames == formula.withNumbers) return {fmt::format("{} is {}", formula.withNames, outcome)};
    return {fmt::format("{} is {}, which is {}", formula.withNames, formula.withNumbers, outcome)};
  }

  // An assignment's formula names the cells that were read for it.
  std::vector<std::string> parts;
  const bool writes = site.kind == SiteKind::Store || site.kind == SiteKind::Atomic;
  if (!writes && activityOf(replay, thread, step) != Activity::Faulting) {
    for (const ThreadTrace::Assignment& each : sample.assigned()) {
      parts.push_back(workedAssignment(sample.trace->graph, each.node));
    }
  }
  if (parts.empty() && site.isAccess()) {
    for (const Piece& piece : pieces) parts.push_back(workedAccess(replay, thread, piece));
  }
  return parts;
}

std::string sumAt(const Replay& replay, ThreadId thread, uint32_t event) {
  const Sample sample(replay, thread, {.event = event});
  Formula formula;
  if (replay.program().sites[replay.record().log.events[event].site].kind == SiteKind::Store) {
    formula = sample.formula();
  } else if (const auto assigned = sample.assigned(); !assigned.empty()) {
    formula = sample.trace->graph.formulaOf(sample.trace->graph[assigned.back().node].operands[0]);
  }
  std::erase(formula.withNumbers, ' ');
  return formula.computed ? formula.withNumbers : "";
}

}  // namespace warpwalk::replay
