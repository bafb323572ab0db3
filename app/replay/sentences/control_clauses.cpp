// The clauses for steps that stay within each thread: assignments and tests.
#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/activity.hpp"
#include "replay/sentences/arithmetic_words.hpp"
#include "replay/sentences/clauses.hpp"

namespace warpwalk::replay {
namespace {

using AssignedNode = ValueGraph::Node;

/// What a loop's counter was used for is looked for at most this many steps back.
constexpr uint32_t kMostStepsOfRound = 40;

/// Returns the site of the first thread's next step if that tests a loop, or else null.
const Site* loopTestAfter(const StepStudy& study) {
  const Site* next = study.replay.siteOf(study.step + 1);
  const bool tests = next != nullptr && next->kind == SiteKind::Branch && next->testsLoop;
  return tests && !study.sitesAt(study.step + 1).empty() ? next : nullptr;
}

/// Whether, in this pass of the loop, a thread touched two cells that are that far apart, or shuffled that far.
bool wasUsedAsDistance(const StepStudy& study, ThreadId thread, int64_t distance) {
  const Replay& replay = study.replay;
  const uint32_t lane = thread.thread % kWarpSize;
  std::vector<uint64_t> addresses;
  for (uint32_t step = study.step - 1; step > 0 && study.step - step < kMostStepsOfRound; --step) {
    const Site& site = *replay.siteOf(step);
    if (site.testsLoop && site.loop == study.site.loop) break;
    for (const Piece& piece : replay.timeline().piecesOfWarpAt(thread, step)) {
      if (!hasLane(piece.lanes, lane)) continue;
      const uint64_t* words = replay.record().log.wordsOf(replay.eventOf(piece), lane);
      if (site.isShuffle() && std::bit_cast<CollectiveInputs>(words[0]).selector == distance) return true;
      if (site.isAccess()) addresses.push_back(words[kAddressColumn]);
    }
  }

  return std::ranges::any_of(addresses, [&](uint64_t address) {
    const Array* array = replay.map().arrayAt(address);
    return array != nullptr && std::ranges::count(addresses, address + distance * array->element.size) != 0;
  });
}

/// How a statement changes a variable that it also reads: `variable = variable sign operand`.
struct Update {
  std::string sign;
  Value before;
  uint32_t operand = kNone;
};

std::optional<Update> updateOf(const ValueGraph& graph, const AssignedNode& assigned) {
  if (assigned.operands[0] == kNone) return std::nullopt;
  const AssignedNode& value = graph[assigned.operands[0]];
  if (value.kind != AssignedNode::Kind::Operation || value.operands[1] == kNone) return std::nullopt;
  const auto [left, right, unused] = value.operands;
  if (graph[left].variable == assigned.variable) return Update{value.name, graph[left].value, right};
  const bool commutes = value.name == "+" || value.name == "*";
  if (commutes && graph[right].variable == assigned.variable) return Update{value.name, graph[right].value, left};
  return std::nullopt;
}

/// Returns "halves" or "doubles" if the update does so, or else nothing.
std::string_view scalingOf(const ValueGraph& graph, const Update& update) {
  if (graph[update.operand].kind != AssignedNode::Kind::Number) return "";
  const double operand = graph[update.operand].value.number();
  if ((update.sign == "/" && operand == 2) || (update.sign == ">>" && operand == 1)) return "halves";
  return (update.sign == "*" && operand == 2) || (update.sign == "<<" && operand == 1) ? "doubles" : "";
}

/// Tells how a loop's counter starts or moves on, where it has the same value in all the threads.
std::string counterClause(const StepStudy& study, const AssignedNode& counter, const Site& test) {
  const Cast& cast = study.cast;
  const std::string value = study.graph().textOf(counter.value);
  const std::string whose = cast.isEveryone() && cast.scope() != Cast::Scope::Block ? "" : cast.where();
  const std::string who = cast.isEveryone() ? "" : " for " + cast.name();
  if (test.loop != study.site.loop) {
    return fmt::format("{}{} loop starts{}, with {} = {}", whose,
                       study.replay.timeline().steps()[study.step].pass == kNone ? "the" : "an inner", who,
                       counter.name, value);
  }

  std::string change = "the loop moves on";
  if (const std::optional<Update> update = updateOf(study.graph(), counter); update && isInteger(counter.value.type)) {
    if (const std::string_view scaling = scalingOf(study.graph(), *update); !scaling.empty()) {
      // The threads at one end of a block may have no partner.
      const bool isDistance = wasUsedAsDistance(study, cast.threads().front(), update->before.integer()) ||
                              wasUsedAsDistance(study, cast.threads().back(), update->before.integer());
      change = fmt::format("the {} {}", isDistance ? "distance" : "counter", scaling);
    }
  }
  return fmt::format("{}{}{}: {} is now {}", whose, change, who, counter.name, value);
}

/// Tells a statement that assigns one variable, if there is more to say than its name.
std::optional<std::string> oneAssignmentClause(const StepStudy& study, const ThreadTrace::Assignment& assignment) {
  const Cast& cast = study.cast;
  const ValueGraph& graph = study.graph();
  const AssignedNode& node = graph[assignment.node];
  const uint32_t value = node.operands[0];
  const Likeness likeness = study.facts.likenessOf(node.variable, assignment.line);
  const std::optional<std::string> formula = likeness == Likeness::Verbatim ? study.quote(value) : std::nullopt;
  if (node.value.type == Scalar::Pointer) return std::nullopt;
  if (node.name != study.variableOf(assignment).name) return assignedValueClause(study);

  const bool knowsValue = study.sampleIsOfThisStep;
  if (knowsValue && study.facts.isUniform(node.variable, assignment.line)) {
    const Site* test = loopTestAfter(study);
    const bool isCounter = test != nullptr && (test->loop == study.site.loop || test->line == study.site.line);
    if (isCounter && isInteger(node.value.type)) {
      return counterClause(study, node, *test);
    }
    const bool explains = formula && graph[value].kind != AssignedNode::Kind::Number;
    return fmt::format("{} {} to {}{}", cast.together("set"), node.name, explains ? *formula + ", which is " : "",
                       graph.textOf(node.value));
  }

  const std::optional<Update> update = formula ? updateOf(graph, node) : std::nullopt;
  if (update && update->sign == "+") {
    const std::string addend = graph.formulaOf(update->operand).withNames;
    const bool moves = knowsValue && isInteger(node.value.type) && loopTestAfter(study) != nullptr &&
                       study.facts.addsUniform(node.variable, assignment.line);
    if (!moves) return fmt::format("{} {} to {} own {}", cast.each("add"), addend, cast.their(), node.name);

    const int64_t distance = node.value.integer() - Value{node.value.type, update->before.bits}.integer();
    const bool isNumber = graph[update->operand].kind == AssignedNode::Kind::Number;
    return fmt::format("{} {} {} {} by {}{}", cast.each("move"), cast.their(), node.name, distance < 0 ? "back" : "on",
                       grouped(std::abs(distance)), isNumber ? "" : ", which is " + addend);
  }
  if (!formula) return assignedValueClause(study);
  return fmt::format("{} {} own {} to {}", cast.each("set"), cast.their(), node.name, *formula);
}

/// Returns "the test i < n", or "the test on line 3" where no formula can be quoted.
std::string testWords(const StepStudy& study) {
  // A condition with && or || has several sites, and a thread's formula is that of only one of them.
  const std::vector<Site>& sites = study.replay.program().sites;
  const uint32_t site = study.replay.timeline().steps()[study.step].site;
  const bool compound = site + 1 < sites.size() && sites[site + 1].action == site;

  const Sample& sample = study.sample;
  if (!compound && sample.trace != nullptr && study.facts.likenessAt(site) == Likeness::Verbatim) {
    if (const auto formula = study.quote(sample.trace->moments[sample.moment].value)) return "the test " + *formula;
  }
  return fmt::format("the test on line {}", study.site.line.line);
}

}  // namespace

std::string statementClause(const StepStudy& study) {
  const Cast& cast = study.cast;
  const std::vector<ThreadTrace::Assignment> assigned = study.assignments();
  if (assigned.empty()) return fmt::format("{} line {}", cast.together("run"), study.site.line.line);
  if (study.sample.assigned().size() == 1) {
    if (const std::optional<std::string> clause = oneAssignmentClause(study, assigned[0])) return *clause;
  }

  // A variable with the same value in every thread is given with it.
  std::vector<std::string> own;
  std::vector<std::string> common;
  for (const ThreadTrace::Assignment& assignment : assigned) {
    const AssignedNode& node = study.graph()[assignment.node];
    const Variable& variable = study.variableOf(assignment);
    const bool isCommon = study.sampleIsOfThisStep && node.value.type != Scalar::Pointer &&
                          study.facts.isUniform(node.variable, assignment.line);
    if (isCommon) {
      common.push_back(fmt::format("{} to {}", variable.name, study.graph().textOf(node.value)));
    } else if (variable.length > 0) {
      own.push_back("array " + variable.name);
    } else {
      own.push_back((node.value.type == Scalar::Pointer && variable.element.isScalar() ? "pointer " : "") +
                    variable.name);
    }
  }
  if (own.empty()) return fmt::format("{} {}", cast.together("set"), listed(common));
  return fmt::format("{} {} own {}{}", cast.each("set"), cast.their(), listed(own),
                     common.empty() ? "" : fmt::format(", and {} {}", cast.verb("set"), listed(common)));
}

std::string branchClause(const StepStudy& study) {
  // Of the branches of one && or ||, a thread's last decides.
  const Cast& cast = study.cast;
  std::vector<bool> holds(cast.threads().size());
  bool testsLoop = false;
  cast.forEachEvent(study.step, kNone, [&](size_t index, const Event& event, const uint64_t*) {
    holds[index] = conditionHolds(study.replay, event, cast.threads()[index].thread % kWarpSize);
    testsLoop = testsLoop || study.replay.program().sites[event.site].testsLoop;
  });

  Cast::WarpLanes passing;
  for (size_t index = 0; index < holds.size(); ++index) {
    const ThreadId thread = cast.threads()[index];
    if (holds[index]) passing[{thread.block, thread.thread / kWarpSize}] |= laneBit(thread.thread % kWarpSize);
  }
  const auto failing = static_cast<uint64_t>(std::ranges::count(holds, false));

  const std::string test = testWords(study);
  if (failing == 0 || passing.empty()) {
    const char* outcome = failing == 0 ? ", so the loop goes on" : ", so the loop ends";
    return fmt::format("{}{} {} for {}{}", cast.where(), test, failing == 0 ? "holds" : "fails", cast.name(),
                       testsLoop ? outcome : "");
  }

  // Those that fail are counted only if they can be counted in the same scope as those that pass.
  const Cast winners(study.replay, passing, study.choice);
  const bool areOfOneBlock = winners.scope() == Cast::Scope::Block && cast.scope() != Cast::Scope::Block;
  std::string lead = fmt::format("{}{} holds for {}", winners.where(), test, winners.name());
  if (areOfOneBlock) {
    lead = fmt::format("{}{} holds for {} of block {}",
                       cast.scope() == Cast::Scope::Launch ? "" : "in the recorded blocks, ", test, winners.name(),
                       pointText(study.replay.launch().grid, winners.threads()[0].block));
  }
  const bool arePerBlock = winners.scope() == Cast::Scope::EachBlock && cast.blocksAreAlike();
  const bool countsOthers =
      winners.scope() == cast.scope() || arePerBlock || (areOfOneBlock && cast.scope() != Cast::Scope::EachBlock);
  const uint64_t others = (arePerBlock ? cast.blockStarts()[1] : cast.count()) - winners.count();
  const bool isOne = countsOthers && others == 1;
  std::string losers = cast.isEveryone() ? "all the others" : "the others that reach it";
  if (countsOthers) losers = isOne ? "one other" : (cast.isEveryone() ? "the other " : "another ") + grouped(others);
  if (!testsLoop) return fmt::format("{}, and fails for {}", lead, losers);
  return fmt::format("{}, and fails for {}, which {} the loop", lead, losers, isOne ? "leaves" : "leave");
}

}  // namespace warpwalk::replay
