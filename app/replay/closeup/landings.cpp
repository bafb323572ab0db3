#include "replay/closeup/landings.hpp"

#include <algorithm>
#include <map>

namespace warpwalk::replay {
namespace {

using FlowNode = ThreadFlow::Node;

/// A search through a thread's flow gives up after this many nodes. One round's statement has far fewer.
constexpr size_t kMostSearchedNodes = 64;

/// Goes through one thread's stores and shuffles, and remembers where each of its values has landed.
class LandingTracer {
 public:
  LandingTracer(const Replay& replay, ThreadId thread, const ThreadFlow& flow, const std::set<uint32_t>& ranges)
      : replay_(replay), thread_(thread), flow_(flow), ranges_(ranges) {}

  std::vector<Landing> trace() {
    std::map<uint32_t, uint32_t> receivedAt;
    for (uint32_t node = 0; node < flow_.nodes.size(); ++node) {
      if (flow_.nodes[node].kind == FlowNode::Kind::Shuffled) receivedAt.try_emplace(flow_.nodes[node].event, node);
    }

    for (const ThreadFlow::Output& output : flow_.outputs) {
      const Event& event = replay_.record().log.events[output.event];
      const Site& site = replay_.program().sites[event.site];
      if (site.kind == SiteKind::Store) followStore(output.event, site);
      if (const auto received = receivedAt.find(output.event); site.isShuffle() && received != receivedAt.end()) {
        followShuffle(output.event, received->second);
      }
    }
    for (const uint32_t node : flow_.avoidedWrites) followAvoidedWrite(node);
    return std::move(landings_);
  }

 private:
  /// The latest shuffle of one register.
  struct Exchange {
    uint32_t sent = kNone;
    uint32_t received = kNone;
    uint64_t bitsAfter = 0;  ///< What the register held once the two were combined.
  };

  [[nodiscard]] uint32_t stepOf(uint32_t event) const { return replay_.timeline().stepOf(thread_, event); }

  [[nodiscard]] std::optional<Landing::Source> cellAt(uint64_t address, uint32_t step) const {
    const auto range = static_cast<uint32_t>(rangeOf(address));
    if (!ranges_.contains(range)) return std::nullopt;
    return Landing::Source{{false, range}, cellAtAddress(*replay_.map().arrayAt(address), address), step};
  }

  /// Returns the nearest cells and registers that a value comes from.
  [[nodiscard]] std::vector<Landing::Source> sourcesOf(uint32_t root) const {
    std::vector<Landing::Source> sources;
    std::vector<std::pair<uint32_t, bool>> pending{{root, false}};
    for (size_t next = 0; next < std::min(pending.size(), kMostSearchedNodes); ++next) {
      const auto [index, onlyCompared] = pending[next];
      const FlowNode& node = flow_.nodes[index];
      std::optional<Landing::Source> source;
      if (const auto landed = landed_.find(index); landed != landed_.end()) {
        source = landed->second;
      } else if (node.kind == FlowNode::Kind::Read) {
        source = cellAt(node.address, stepOf(node.event));
        if (source) source->load = node.event;
      }

      if (source) {
        source->onlyCompared = onlyCompared;
        sources.push_back(*source);
        continue;
      }
      for (const uint32_t link : flow_.sourcesOf(node)) pending.emplace_back(link, onlyCompared);
      for (const uint32_t link : flow_.conditionsOf(node)) pending.emplace_back(link, true);
    }
    return sources;
  }

  /// Adds a landing. What the thread makes from `node` from now on comes from that place.
  void land(Landing landing, uint32_t node) {
    // A value that was only copied from one of the arrays still comes from there.
    const FlowNode& value = flow_.nodes[node];
    const bool isCopy = value.kind == FlowNode::Kind::Read && cellAt(value.address, 0).has_value();
    if (!isCopy || landing.holder.isRegister) landed_[node] = {landing.holder, landing.index, landing.step + 1};
    landing.thread = thread_.thread;
    landings_.push_back(std::move(landing));
  }

  void followStore(uint32_t eventIndex, const Site& site) {
    const Event& event = replay_.record().log.events[eventIndex];
    const uint32_t lane = thread_.thread % kWarpSize;
    const uint64_t address = replay_.record().log.wordsOf(event, lane)[kAddressColumn];
    const auto first = hasLane(event.flagged, lane) ? std::nullopt : cellAt(address, 0);
    if (!first) return;

    const Array& array = *replay_.map().arrayAt(address);
    const auto start = static_cast<uint64_t>(offsetOf(address));
    array.forEachCellIn(start, site.bytes, [&](uint64_t cell) {
      const uint32_t node = flow_.outputAt(eventIndex)[std::max(array.offsetOfCell(cell), start) - start];
      if (node == kNone) return;
      land({.holder = first->holder,
            .index = static_cast<int64_t>(cell),
            .step = stepOf(eventIndex),
            .event = eventIndex,
            .sources = sourcesOf(node)},
           node);
    });
  }

  void followAvoidedWrite(uint32_t index) {
    const FlowNode& node = flow_.nodes[index];
    const auto cell = cellAt(node.address, stepOf(node.event));
    if (!cell) return;

    // Later landings have been noted by now, and cannot be sources of this one.
    std::vector<Landing::Source> sources = sourcesOf(index);
    std::erase_if(sources, [&](const Landing::Source& source) { return source.step > cell->step; });
    sources.push_back(*cell);
    landings_.push_back({Landing::Kind::Kept,
                         cell->holder,
                         cell->index,
                         thread_.thread,
                         cell->step,
                         node.event,
                         {},
                         std::move(sources)});
  }

  /// Whether a value is made from one of the two values of an exchange.
  [[nodiscard]] bool comesFrom(uint32_t root, const Exchange& exchange) const {
    std::vector<uint32_t> pending{root};
    for (size_t next = 0; next < std::min(pending.size(), kMostSearchedNodes); ++next) {
      if (pending[next] == exchange.sent || pending[next] == exchange.received) return true;
      std::ranges::copy(flow_.sourcesOf(flow_.nodes[pending[next]]), std::back_inserter(pending));
    }
    return false;
  }

  /// Returns the result of the first statement that combines the two values of an exchange, or kNone.
  [[nodiscard]] uint32_t combinationOf(const Exchange& exchange) const {
    constexpr uint32_t kFromSent = 1;
    constexpr uint32_t kFromReceived = 2;
    std::map<uint32_t, uint32_t> origins{{exchange.sent, kFromSent}, {exchange.received, kFromReceived}};

    uint32_t result = kNone;
    const size_t end = std::min(flow_.nodes.size(), exchange.received + kMostSearchedNodes);
    for (uint32_t index = exchange.received + 1; index < end; ++index) {
      const FlowNode& node = flow_.nodes[index];
      if (result != kNone && node.statement != flow_.nodes[result].statement) break;
      uint32_t& origin = origins[index];
      for (const uint32_t link : flow_.sourcesOf(node)) origin |= origins[link];
      for (const uint32_t link : flow_.conditionsOf(node)) origin |= origins[link];
      if (origin == (kFromSent | kFromReceived) && sizeOf(node.value.type) == sizeof(uint32_t)) result = index;
    }
    return result;
  }

  void followShuffle(uint32_t event, uint32_t received) {
    // A double is shuffled in halves, which are no values of their own.
    const uint32_t sent = flow_.outputAt(event)[0];
    if (sent == kNone || sizeOf(flow_.nodes[sent].value.type) != sizeof(uint32_t)) return;
    const Value sentValue{flow_.nodes[received].value.type, flow_.nodes[sent].value.bits};
    const uint32_t step = stepOf(event);

    // The shuffle goes on from an earlier one if it sends what that one led to. Otherwise a new register begins.
    const auto earlier = std::ranges::find_if(exchanges_, [&](const auto& entry) {
      return entry.second.bitsAfter == sentValue.bits && comesFrom(sent, entry.second);
    });
    const Holder holder =
        earlier != exchanges_.end() ? earlier->first : Holder{true, replay_.record().log.events[event].site};
    if (earlier == exchanges_.end()) {
      land({Landing::Kind::Offered, holder, thread_.thread, 0, step - 1, event, sentValue, sourcesOf(sent)}, sent);
    }

    Exchange& exchange = exchanges_[holder] = {sent, received, sentValue.bits};
    const uint32_t combined = combinationOf(exchange);
    if (combined == kNone) return;

    const FlowNode& result = flow_.nodes[combined];
    const uint32_t partner = thread_.thread / kWarpSize * kWarpSize + flow_.nodes[received].sourceLane;
    exchange.bitsAfter = result.value.bits;
    land({.holder = holder,
          .index = thread_.thread,
          .step = std::max(stepOf(result.event), step),
          .event = result.event,
          .value = {sentValue.type, result.value.bits},
          .sources = {{holder, thread_.thread, step}, {holder, partner, step}}},
         combined);
  }

  const Replay& replay_;
  ThreadId thread_;
  const ThreadFlow& flow_;
  const std::set<uint32_t>& ranges_;
  std::vector<Landing> landings_;
  std::map<uint32_t, Landing::Source> landed_;  ///< Where each node has landed, if it has.
  std::map<Holder, Exchange> exchanges_;
};

}  // namespace

std::vector<Landing> LandingFinder::landingsOf(uint32_t thread) const {
  const ThreadId id{block_, thread};
  const std::vector<uint32_t> events = replay_.timeline().eventsOf(id);
  if (events.empty()) return {};
  const ThreadFlow flow(replay_.launch(), replay_.record().log, replay_.code(), branches_, replay_.map(), events, id);
  return LandingTracer(replay_, id, flow, ranges_).trace();
}

}  // namespace warpwalk::replay
