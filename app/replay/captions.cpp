#include "replay/captions.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "replay/activity.hpp"
#include "replay/index_ranges.hpp"
#include "replay/sample.hpp"
#include "replay/sentences/cooperation_words.hpp"
#include "trace/collective/matrix.hpp"

namespace warpwalk::replay {
namespace {

/// The list of variables has at most this many members of one struct, or elements of one local array.
constexpr uint64_t kMostParts = 16;
/// A caption has room for this many of the variables in an index.
constexpr size_t kMostIndexVariables = 2;

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// Shows the thread's own variables that make an access's index, as "row=1 col=2".
std::string indexCaption(const Replay& replay, const Sample& sample) {
  const ValueGraph& graph = sample.trace->graph;
  std::vector<std::string> parts;
  for (const uint32_t node : graph.namesIn(sample.trace->moments[sample.moment].address)) {
    const uint32_t variable = graph[node].variable;
    if (variable != kNone && !replay.program().variables[variable].argument &&
        graph[node].value.type != Scalar::Pointer) {
      parts.push_back(sample.nameAndValue(node));
    }
  }
  parts.resize(std::min<size_t>(parts.size(), kMostIndexVariables));
  return fmt::format("{}", fmt::join(parts, " "));
}

/// Writes "9+7=16", or nothing if the formula is a lone value.
std::string equation(const Formula& formula, const std::string& result) {
  return formula.computed ? withoutSpaces(formula.withNumbers) + "=" + result : "";
}

/// Shows what a statement assigns after its loads or its shuffle, as "9+7=16" or "v=9". Empty if it assigns nothing.
std::string outcomeCaption(const Sample& sample) {
  const auto assigned = sample.assigned();
  if (assigned.empty()) return "";
  const ValueGraph& graph = sample.trace->graph;
  const ValueGraph::Node& node = graph[assigned.back().node];
  const std::string worked = equation(graph.formulaOf(node.operands[0]), graph.textOf(node.value));
  return worked.empty() ? sample.nameAndValue(assigned.back().node) : worked;
}

ThreadCaption branchCaption(const Site& site, const Sample& sample, bool holds) {
  const char* ifFalse = site.testsLoop ? "stop" : "no";
  return {withoutSpaces(sample.formula().withNumbers), holds ? "yes" : ifFalse};
}

ThreadCaption collectiveCaption(const Sample& sample) {
  const std::string received = sample.formula().withNumbers;
  return {received.empty() ? "sync" : "gets " + received, outcomeCaption(sample)};
}

/// Shows one assignment with its formula, or the first two of several.
ThreadCaption statementCaption(const Sample& sample) {
  const auto assigned = sample.assigned();
  if (assigned.empty()) return {};
  if (assigned.size() > 1) return {sample.nameAndValue(assigned[0].node), sample.nameAndValue(assigned[1].node)};
  const ValueGraph& graph = sample.trace->graph;
  const Formula formula = graph.formulaOf(graph[assigned[0].node].operands[0]);
  return {formula.computed ? withoutSpaces(formula.withNumbers) : "", sample.nameAndValue(assigned[0].node)};
}

/// Shows what a statement assigns from its loads, or else the values that they have read, as "gets 9,7".
std::string loadCaption(const Replay& replay, const Event& event, const Sample& sample) {
  if (std::string outcome = outcomeCaption(sample); !outcome.empty()) return outcome;

  // The loads of one statement have consecutive sites, of which `action` is the first.
  const std::vector<Site>& sites = replay.program().sites;
  const uint32_t action = sites[event.site].action;
  const uint32_t mostLoads = event.site - action + 1;
  const ValueGraph& graph = sample.trace->graph;
  std::vector<std::string> values;
  for (uint32_t moment = sample.moment + 1; moment-- > 0 && values.size() < mostLoads;) {
    const ThreadTrace::Moment& load = sample.trace->moments[moment];
    if (sites[replay.record().log.events[load.event].site].action != action) break;
    values.insert(values.begin(), graph.textOf(graph[load.value].value));
  }
  return fmt::format("gets {}", fmt::join(values, ","));
}

/// Shows the values of a good load, store or atomic.
std::string accessCaption(const Replay& replay, const Event& event, uint32_t lane, const Sample& sample) {
  const Site& site = replay.program().sites[event.site];
  if (site.operation.movesMatrix) return "fragment";
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const auto logged = [&](uint32_t column) {
    return sample.trace->graph.textOf(valueOfAccess(replay.program(), replay.map(), event, words, column));
  };

  if (site.kind == SiteKind::Atomic) {
    if (site.text != "add") return fmt::format("{} to {}", logged(kValueColumn), logged(kAtomicResultColumn));
    return fmt::format("{}+{}={}", logged(kValueColumn), logged(kAtomicOperandColumn), logged(kAtomicResultColumn));
  }
  if (site.kind == SiteKind::Store) {
    // A store that is wider than a register has several values, which one formula does not explain.
    const std::string worked = equation(sample.formula(), logged(kValueColumn));
    return worked.empty() || site.bytes > sizeof(uint64_t) ? "puts " + logged(kValueColumn) : worked;
  }
  return loadCaption(replay, event, sample);
}

/// Returns the value of "warp", "lane", or a builtin such as "threadIdx.x". Returns nothing for any other name.
std::optional<std::string> builtinText(const Launch& launch, ThreadId thread, const std::string& name) {
  if (name == "warp") return fmt::to_string(thread.thread / kWarpSize);
  if (name == "lane") return fmt::to_string(thread.thread % kWarpSize);
  for (uint32_t i = 0; i < kBuiltinCount; ++i) {
    const auto builtin = static_cast<Builtin>(i);
    if (sourceNameOf(builtin) == name) return fmt::to_string(launch.builtinOf(builtin, thread));
  }
  return std::nullopt;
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

  // These captions can do without the thread's trace.
  if (site.kind == SiteKind::Branch) return branchCaption(site, sample, conditionHolds(replay, event, lane));
  if (site.endsThread()) return {"stopped"};
  if (site.kind == SiteKind::Print) return {"printf"};
  if (site.kind == SiteKind::Fence) return {"fence"};
  if (StepWords words = cooperationWordsAt(site); !words.verb.empty()) return {std::move(words.caption)};

  if (site.isMatrixCollective()) return {MatrixProduct::parse(site.text) ? "A × B + C" : "sync"};

  if (sample.trace == nullptr) return {};
  if (site.kind == SiteKind::Barrier) return {"barrier", outcomeCaption(sample)};
  if (site.kind == SiteKind::Collective) return collectiveCaption(sample);
  if (site.kind == SiteKind::Statement) return statementCaption(sample);
  return {indexCaption(replay, sample),
          activity == Activity::Faulting ? "skipped" : accessCaption(replay, event, lane, sample)};
}

std::vector<std::string> variableNames(const Replay& replay) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };

  for (const Variable& variable : replay.program().variables) {
    // A pointer that the kernel is given is the same for all threads.
    if (variable.argument && variable.element.fields[0].type == Scalar::Pointer) continue;
    const Array parts = variable.asArray();
    for (uint64_t cell = 0; cell < std::min(parts.cellCount(), kMostParts); ++cell) add(cellName(parts, cell));
  }

  // Of the builtins, only threadIdx and blockIdx differ between threads.
  for (const IndexRange& builtin : builtinRanges(replay.launch())) {
    if (builtin.name.find("Idx") != std::string::npos) add(builtin.name);
  }
  add("warp");
  add("lane");
  return names;
}

std::optional<std::string> variableText(const Replay& replay, ThreadId thread, uint32_t step, const std::string& name) {
  // The kernel may have a variable of its own called `warp` or `lane`.
  if (std::ranges::count(replay.program().variables, name, &Variable::name) == 0) {
    if (auto text = builtinText(replay.launch(), thread, name)) return text;
  }

  const Piece* piece = replay.timeline().latestPiece(thread, step);
  const ThreadTrace& trace = replay.traceOf(thread);
  const auto moment = piece != nullptr ? trace.momentOf(piece->event) : std::nullopt;
  if (!moment) return std::nullopt;

  // Prefer a variable in scope. One that has left it keeps its last value, so that the end of the launch still shows
  // it.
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
