#include "replay/captions.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "replay/activity.hpp"
#include "replay/index_ranges.hpp"
#include "replay/sample.hpp"

namespace warpwalk::replay {
namespace {

/// Of one struct or local array.
constexpr uint64_t kMostParts = 16;

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// The thread's own variables that make an access's index.
std::string indexCaption(const Replay& replay, const Sample& sample) {
  const ValueGraph& graph = sample.trace->graph;
  std::vector<std::string> parts;
  for (const uint32_t node : graph.namesIn(sample.trace->moments[sample.moment].address)) {
    const uint32_t variable = graph[node].variable;
    if (variable != kNone && !replay.program().variables[variable].argument &&
        graph[node].value.type != Scalar::Pointer) {
      parts.push_back(sample.setting(node));
    }
  }
  parts.resize(std::min<size_t>(parts.size(), 2));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string equation(const Formula& formula, const std::string& result) {
  return formula.computed ? withoutSpaces(formula.withNumbers) + "=" + result : "";
}

/// What a statement that began with loads or a shuffle assigns, as "9+7=16".
std::string outcomeCaption(const Sample& sample) {
  const auto assigned = sample.assigned();
  if (assigned.empty()) return "";
  const ValueGraph& graph = sample.trace->graph;
  const ValueGraph::Node& node = graph[assigned.back().node];
  const std::string sum = equation(graph.formulaOf(node.operands[0]), graph.textOf(node.value));
  return sum.empty() ? sample.setting(assigned.back().node) : sum;
}

}  // namespace

ThreadCaption captionOf(const Replay& replay, ThreadId thread, uint32_t step) {
  const Activity activity = activityOf(replay, thread, step);
  if (activity == Activity::Finished) return {"done"};
  if (activity == Activity::Waiting) return {step == 0 ? "" : "waits"};
  const Piece& piece = *replay.timeline().latestPiece(thread, step);
  const Event& event = replay.eventOf(piece);
  const Site& site = replay.program().sites[event.site];
  const uint32_t lane = thread.thread % kWarpSize;
  const Sample sample(replay, thread, piece);
  if (site.kind == SiteKind::Branch) {
    const bool holds = conditionHolds(replay, event, lane);
    return {withoutSpaces(sample.formula().withNumbers), holds ? "yes" : site.testsLoop ? "stop" : "no"};
  }
  if (site.endsThread()) return {"stopped"};
  if (site.kind == SiteKind::Print) return {"printf"};
  if (site.kind == SiteKind::Fence) return {"fence"};
  if (sample.trace == nullptr) return {};
  const ValueGraph& graph = sample.trace->graph;
  if (site.kind == SiteKind::Barrier) return {"barrier", outcomeCaption(sample)};
  if (site.kind == SiteKind::Collective) {
    const std::string received = sample.formula().withNumbers;
    return {received.empty() ? "sync" : "gets " + received, outcomeCaption(sample)};
  }
  if (site.kind == SiteKind::Statement) {
    const auto assigned = sample.assigned();
    if (assigned.empty()) return {};
    if (assigned.size() > 1) return {sample.setting(assigned[0].node), sample.setting(assigned[1].node)};
    const Formula formula = graph.formulaOf(graph[assigned[0].node].operands[0]);
    return {formula.computed ? withoutSpaces(formula.withNumbers) : "", sample.setting(assigned[0].node)};
  }

  const std::string index = indexCaption(replay, sample);
  if (activity == Activity::Faulting) return {index, "skipped"};
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const auto column = [&](uint32_t which) {
    return graph.textOf(valueOfAccess(replay.program(), replay.map(), event, words, which));
  };
  if (site.kind == SiteKind::Atomic) {
    return {index, site.text == "add" ? fmt::format("{}+{}={}", column(kValueColumn), column(kAtomicOperandColumn),
                                                    column(kAtomicResultColumn))
                                      : fmt::format("{} to {}", column(kValueColumn), column(kAtomicResultColumn))};
  }
  if (site.kind == SiteKind::Store) {
    const std::string sum = equation(sample.formula(), column(kValueColumn));
    return {index, sum.empty() || site.bytes > 8 ? "puts " + column(kValueColumn) : sum};
  }
  if (std::string outcome = outcomeCaption(sample); !outcome.empty()) return {index, outcome};
  std::vector<std::string> values;
  for (uint32_t moment = sample.moment + 1; moment-- > 0 && values.size() <= event.site - site.action;) {
    const ThreadTrace::Moment& load = sample.trace->moments[moment];
    if (replay.program().sites[replay.record().log.events[load.event].site].action != site.action) break;
    values.insert(values.begin(), graph.textOf(graph[load.value].value));
  }
  return {index, fmt::format("gets {}", fmt::join(values, ","))};
}

std::vector<std::string> variableNames(const Replay& replay) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const Variable& variable : replay.program().variables) {
    const Array parts = variable.asArray();
    const bool constantPointer = variable.argument && variable.element.fields[0].type == Scalar::Pointer;
    for (uint64_t cell = 0; cell < std::min(parts.cellCount(), kMostParts) && !constantPointer; ++cell) {
      add(cellName(parts, cell));
    }
  }
  for (const IndexRange& builtin : builtinRanges(replay.launch())) {
    if (builtin.name.find("Idx") != std::string::npos) add(builtin.name);
  }
  add("warp");
  add("lane");
  return names;
}

std::optional<std::string> variableText(const Replay& replay, ThreadId thread, uint32_t step, const std::string& name) {
  if (std::ranges::count(replay.program().variables, name, &Variable::name) == 0) {
    if (name == "warp" || name == "lane") {
      return fmt::to_string(name == "warp" ? thread.thread / kWarpSize : thread.thread % kWarpSize);
    }
    for (uint32_t i = 0; i < kBuiltinCount; ++i) {
      const auto builtin = static_cast<Builtin>(i);
      if (sourceNameOf(builtin) == name) return fmt::to_string(replay.launch().builtinOf(builtin, thread));
    }
  }
  const Piece* piece = replay.timeline().latestPiece(thread, step);
  const ThreadTrace& trace = replay.traceOf(thread);
  const auto moment = piece != nullptr ? trace.momentOf(piece->event) : std::nullopt;
  if (!moment) return std::nullopt;
  // One that has gone out of scope keeps its last value, so that the end of the launch still shows it.
  const auto inScope = trace.variablesAt(*moment, replay.record());
  for (const std::vector<ThreadTrace::Assignment>* assignments : {&inScope, &trace.assignments}) {
    for (const ThreadTrace::Assignment& assignment : *assignments | std::views::reverse) {
      const ValueGraph::Node& node = trace.graph[assignment.node];
      if (assignment.moment <= *moment && node.name == name) return trace.graph.textOf(node.value);
    }
  }
  return std::nullopt;
}

}  // namespace warpwalk::replay
