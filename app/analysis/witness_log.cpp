#include "analysis/witness_log.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/thread_trace.hpp"

namespace warpwalk::analysis {
namespace {

constexpr size_t kMostBlockBytes = size_t{4} << 20;     ///< The limit for one block's log.
constexpr size_t kMostRunningBytes = size_t{64} << 20;  ///< The limit for all running blocks together.
constexpr size_t kMostVariables = 4;                    ///< A message quotes no more variables than this.
constexpr size_t kLongestIndex = 48;                    ///< A message quotes no index with more characters.

using replay::ValueGraph;

bool hasVariable(const SourceContext& source, const std::string& name) {
  return std::ranges::count(source.variables, name, &SourceContext::NamedValue::name) != 0;
}

/// Adds the variables of a formula that are not pointers.
void addVariables(const ValueGraph& graph, uint32_t formula, SourceContext& found) {
  for (const uint32_t node : graph.namesIn(formula)) {
    const ValueGraph::Node& named = graph[node];
    if (named.value.type == Scalar::Pointer || hasVariable(found, named.name)) continue;
    if (found.variables.size() < kMostVariables) found.variables.push_back({named.name, named.value});
  }
}

/// Returns a branch's test as a guard, if it compares integers and its left side has one of the variables in `found`.
std::optional<SourceContext::Guard> guardIn(const ValueGraph& graph, uint32_t test, const SourceContext& found) {
  if (test == kNone || graph[test].kind != ValueGraph::Node::Kind::Operation || graph[test].operands[1] == kNone) {
    return std::nullopt;
  }

  const uint32_t left = graph[test].operands[0];
  const uint32_t right = graph[test].operands[1];
  const bool onIndex =
      std::ranges::any_of(graph.namesIn(left), [&](uint32_t node) { return hasVariable(found, graph[node].name); });
  if (!onIndex || !isInteger(graph[left].value.type) || !isInteger(graph[right].value.type)) return std::nullopt;

  const int64_t value = graph[left].value.integer();
  const int64_t bound = graph[right].value.integer();
  // `if (i >= n) return;` guards as `if (i < n)` does.
  const std::string& sign = graph[test].name;
  const bool below = (sign == "<" || sign == ">=") && value < bound;
  const bool upTo = (sign == "<=" || sign == ">") && value <= bound;
  if (!below && !upTo) return std::nullopt;
  return SourceContext::Guard{graph.formulaOf(left).withNames, sign, graph.formulaOf(right).withNames, bound};
}

}  // namespace

std::string SourceContext::whereText() const {
  std::vector<std::string> equations;
  equations.reserve(variables.size());
  for (const auto& [name, value] : variables) equations.push_back(fmt::format("{} = {}", name, value.text()));
  return equations.empty() ? "" : ", where " + listed(equations);
}

void WitnessLog::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    Block& block = running_.of(event.block);
    if (block.log.events.capacity() == 0) std::swap(block.log, spare_);

    const size_t before = block.log.byteSize();
    block.full = block.full || before > kMostBlockBytes || runningBytes_ > kMostRunningBytes;
    if (!block.full) block.log.addCopy(batch, event);
    runningBytes_ += block.log.byteSize() - before;

    if (launch_.program.sites[event.site].endsThread()) {
      running_.endThreads(event, [&](Block& ended) { retire(event.block, ended); });
    }
  }
}

void WitnessLog::retire(uint32_t index, Block& block) {
  runningBytes_ -= block.log.byteSize();
  if (isSuspected_(index)) {
    // A lower witness may have replaced those of the blocks that were kept earlier.
    std::erase_if(ended_, [this](const auto& entry) { return !isSuspected_(entry.first); });
    ended_[index] = std::move(block.log);
    return;
  }
  spare_ = std::move(block.log);
  spare_.clear();
}

const EventLog* WitnessLog::logOf(uint32_t block) const {
  if (ended_.contains(block)) return &ended_.at(block);
  if (running_.all().contains(block)) return &running_.all().at(block).log;
  return nullptr;
}

std::vector<uint32_t> WitnessLog::eventsUpTo(const ThreadAtSite& witness, const EventLog& log) const {
  const uint32_t lane = witness.thread.thread % kWarpSize;
  const bool isAccess = launch_.program.sites[witness.site].isAccess();

  std::vector<uint32_t> events;
  for (uint32_t index = 0; index < log.events.size(); ++index) {
    const Event& event = log.events[index];
    if (event.threadOf(lane) != witness.thread || !hasLane(event.lanes, lane)) continue;

    events.push_back(index);
    if (event.site != witness.site) continue;
    if (!isAccess || log.wordsOf(event, lane)[kAddressColumn] == witness.address) return events;
  }
  return {};
}

SourceContext WitnessLog::sourceContextOf(const ThreadAtSite& witness) const {
  // Replay the thread, which gives a formula for each of its events.
  const EventLog* log = logOf(witness.thread.block);
  if (log == nullptr) return {};
  const std::vector<uint32_t> events = eventsUpTo(witness, *log);
  if (events.empty()) return {};
  const replay::ThreadTrace trace(launch_, *log, replay::ReplayCode(launch_.program), map_, events, witness.thread,
                                  SIZE_MAX);
  if (trace.moments.size() != events.size()) return {};

  // The last event's address gives the index and its variables.
  SourceContext found;
  const ValueGraph& graph = trace.graph;
  const std::vector<uint32_t> subscripts = graph.subscriptsOf(trace.moments.back().address);
  if (subscripts.size() == 1) found.index = graph.formulaOf(subscripts[0]).withNames;
  if (found.index.size() > kLongestIndex) found.index.clear();
  addVariables(graph, trace.moments.back().address, found);

  // Go back through the branches: for an access to find its guard, and for a trap to find its condition's variables.
  const Site& site = launch_.program.sites[witness.site];
  for (size_t moment = events.size(); moment-- > 0 && !found.guard;) {
    const Site& earlier = launch_.program.sites[log->events[events[moment]].site];
    if (earlier.kind != SiteKind::Branch) continue;
    if (site.isAccess()) {
      found.guard = guardIn(graph, trace.moments[moment].value, found);
    } else if (earlier.line == site.line) {
      addVariables(graph, trace.moments[moment].value, found);
    }
  }
  return found;
}

}  // namespace warpwalk::analysis
