// The words beside the rows of Rounds, which come from the variables of the threads that make them.
#include <fmt/ranges.h>

#include <ranges>

#include "replay/closeup/rounds.hpp"

namespace warpwalk::replay {
namespace {

constexpr size_t kMostVariablesInCondition = 2;

/// The values of integer variables, by their indices in the program.
using Counters = std::map<uint32_t, int64_t>;

/// Returns the integer variables that are in scope where the first thread among some results fetches its operands.
Counters countersAt(const Replay& replay, uint32_t block, auto results) {
  const auto result = std::ranges::find_if(results, [](const Rounds::Result& each) { return each.fetch != kNone; });
  if (result == results.end()) return {};
  const ThreadTrace& trace = replay.traceOf({block, (*result).thread});
  const auto moment = trace.momentOf((*result).fetch);
  if (!moment) return {};

  Counters counters;
  for (const ThreadTrace::Assignment& assignment : trace.variablesAt(*moment, replay.record())) {
    const ValueGraph::Node& node = trace.graph[assignment.node];
    const Variable& variable = replay.program().variables[node.variable];
    // What the round's own statement assigns is its result, and does not count it.
    const bool isCounter = isInteger(node.value.type) && variable.length == 0 && variable.element.isScalar();
    if (isCounter && assignment.moment < *moment) counters[node.variable] = node.value.integer();
  }
  return counters;
}

/// Returns the name of the variable that takes the result of a round of shuffles, or nothing if there is none.
std::optional<std::string> variableThatTakes(const Replay& replay, uint32_t block, const Rounds::Result& result) {
  const ThreadTrace& trace = replay.traceOf({block, result.thread});
  const auto moment = trace.momentOf(result.event);
  if (!moment) return std::nullopt;

  std::optional<std::string> name;
  for (const ThreadTrace::Assignment& assignment : trace.assignedAt(*moment)) {
    const ValueGraph::Node& node = trace.graph[assignment.node];
    if (node.value.bits == result.value.bits) name = node.name;
  }
  return name;
}

void nameRegisters(Rounds& rounds, const Replay& replay, uint32_t block) {
  std::map<Holder, std::string> names;
  for (const Rounds::Row& row : rounds.rows) {
    if (!row.holder.isRegister || row.round == 0 || names.contains(row.holder)) continue;
    if (auto name = variableThatTakes(replay, block, row.results.begin()->second)) names[row.holder] = std::move(*name);
  }
  for (Rounds::Row& row : rounds.rows) {
    if (row.holder.isRegister) row.name = names.try_emplace(row.holder, "register").first->second;
  }
}

}  // namespace

void labelRounds(Rounds& rounds, const Replay& replay, uint32_t block) {
  nameRegisters(rounds, replay, block);

  // A variable tells rounds apart if the threads of a round agree on it, and the rounds do not.
  std::vector<Counters> counters(rounds.rows.size());
  std::map<uint32_t, std::set<int64_t>> valuesOfVariable;
  std::set<uint32_t> ofOneThread;
  for (size_t index = 0; index < rounds.rows.size(); ++index) {
    const Rounds::Row& row = rounds.rows[index];
    if (row.round == 0) continue;
    counters[index] = countersAt(replay, block, std::views::values(row.results));
    Counters others = countersAt(replay, block, std::views::values(row.results) | std::views::reverse);
    for (const auto& [variable, value] : counters[index]) {
      valuesOfVariable[variable].insert(value);
      if (others.try_emplace(variable, value).first->second != value) ofOneThread.insert(variable);
    }
  }

  for (size_t index = 0; index < rounds.rows.size(); ++index) {
    std::vector<std::string> parts;
    for (const auto& [variable, value] : counters[index]) {
      const std::string& name = replay.program().variables[variable].name;
      const bool tells = !ofOneThread.contains(variable) && valuesOfVariable[variable].size() > 1;
      if (tells && name != rounds.rows[index].name && parts.size() < kMostVariablesInCondition) {
        parts.push_back(fmt::format("{} = {}", name, value));
      }
    }
    rounds.rows[index].condition = fmt::format("{}", fmt::join(parts, ", "));
  }
}

}  // namespace warpwalk::replay
