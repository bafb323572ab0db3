#include "analysis/witness_log.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/thread_trace.hpp"

namespace warpwalk::analysis {
namespace {

constexpr size_t kMostBlockBytes = size_t{4} << 20;
constexpr size_t kMostRunningBytes = size_t{64} << 20;
constexpr size_t kMostNames = 4;
constexpr size_t kLongestIndex = 48;

using replay::ValueGraph;

void addNames(const ValueGraph& graph, uint32_t formula, Circumstances& found) {
  for (const uint32_t node : graph.namesIn(formula)) {
    const ValueGraph::Node& named = graph[node];
    if (named.value.type != Scalar::Pointer && found.names.size() < kMostNames &&
        std::ranges::count(found.names, named.name, &Circumstances::Name::name) == 0) {
      found.names.push_back({named.name, named.value});
    }
  }
}

std::optional<Circumstances::Guard> guardIn(const ValueGraph& graph, uint32_t test, const Circumstances& found) {
  if (test == kNone || graph[test].kind != ValueGraph::Node::Kind::Operation || graph[test].operands[1] == kNone) {
    return std::nullopt;
  }
  const uint32_t left = graph[test].operands[0];
  const uint32_t right = graph[test].operands[1];
  const bool onIndex = std::ranges::any_of(graph.namesIn(left), [&](uint32_t node) {
    return std::ranges::count(found.names, graph[node].name, &Circumstances::Name::name) != 0;
  });
  if (!onIndex || !isInteger(graph[left].value.type) || !isInteger(graph[right].value.type)) return std::nullopt;
  const int64_t value = graph[left].value.integer();
  const int64_t bound = graph[right].value.integer();
  // `if (i >= n) return;` guards as `if (i < n)` does.
  const std::string& sign = graph[test].name;
  const bool below = (sign == "<" || sign == ">=") && value < bound;
  const bool upTo = (sign == "<=" || sign == ">") && value <= bound;
  if (!below && !upTo) return std::nullopt;
  return Circumstances::Guard{graph.formulaOf(left).withNames, sign, graph.formulaOf(right).withNames, bound};
}

}  // namespace

std::string Circumstances::whereText() const {
  std::vector<std::string> equations;
  equations.reserve(names.size());
  for (const auto& [name, value] : names) equations.push_back(fmt::format("{} = {}", name, value.text()));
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
  if (suspects_(index)) {
    std::erase_if(ended_, [this](const auto& entry) { return !suspects_(entry.first); });
    ended_[index] = std::move(block.log);
    return;
  }
  spare_ = std::move(block.log);
  spare_.clear();
}

Circumstances WitnessLog::circumstancesOf(const ThreadAtSite& deed) const {
  const uint32_t block = deed.thread.block;
  const EventLog& log = ended_.contains(block)           ? ended_.at(block)
                        : running_.all().contains(block) ? running_.all().at(block).log
                                                         : spare_;
  const uint32_t lane = deed.thread.thread % kWarpSize;
  const Site& site = launch_.program.sites[deed.site];
  std::vector<uint32_t> events;
  bool reached = false;
  for (uint32_t index = 0; index < log.events.size() && !reached; ++index) {
    const Event& event = log.events[index];
    if (event.threadOf(lane) != deed.thread || !hasLane(event.lanes, lane)) continue;
    events.push_back(index);
    reached = event.site == deed.site && (!site.isAccess() || log.wordsOf(event, lane)[kAddressColumn] == deed.address);
  }
  if (!reached) return {};
  const replay::ThreadTrace trace(launch_, log, replay::ReplayCode(launch_.program), map_, events, deed.thread,
                                  SIZE_MAX);
  if (trace.moments.size() != events.size()) return {};

  Circumstances found;
  const ValueGraph& graph = trace.graph;
  const std::vector<uint32_t> subscripts = graph.subscriptsOf(trace.moments.back().address);
  if (subscripts.size() == 1) found.index = graph.formulaOf(subscripts[0]).withNames;
  if (found.index.size() > kLongestIndex) found.index.clear();
  addNames(graph, trace.moments.back().address, found);
  for (size_t moment = events.size(); moment-- > 0 && !found.guard;) {
    const Site& earlier = launch_.program.sites[log.events[events[moment]].site];
    if (earlier.kind != SiteKind::Branch) continue;
    if (!site.isAccess() && earlier.line == site.line) addNames(graph, trace.moments[moment].value, found);
    if (site.isAccess()) found.guard = guardIn(graph, trace.moments[moment].value, found);
  }
  return found;
}

}  // namespace warpwalk::analysis
