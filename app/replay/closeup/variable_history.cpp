#include "replay/closeup/variable_history.hpp"

#include <algorithm>

namespace warpwalk::replay {

VariableHistory::VariableHistory(const Replay& replay, ThreadId thread) : thread_(thread) {
  const auto readChunk = [&](const ThreadTrace& trace, uint32_t finalMoments) {
    for (const ThreadTrace::Assignment& assignment : trace.assignments) {
      if (assignment.moment >= finalMoments) continue;
      const ValueGraph::Node& node = trace.graph[assignment.node];
      const uint32_t step = replay.timeline().stepOf(thread, trace.moments[assignment.moment].event);
      changes_[{node.variable, node.frameOffset}].push_back({step, node.value});
    }
    for (uint32_t moment = 0; moment < finalMoments; ++moment) noteStore(replay, trace, trace.moments[moment]);
  };
  const ThreadTrace whole(replay.launch(), replay.record().log, replay.code(), replay.map(),
                          replay.timeline().eventsOf(thread), thread, SIZE_MAX, readChunk);
}

void VariableHistory::noteStore(const Replay& replay, const ThreadTrace& trace, const ThreadTrace::Moment& moment) {
  const Event& event = replay.record().log.events[moment.event];
  const Site& site = replay.program().sites[event.site];
  if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) return;
  const uint64_t address = replay.record().log.wordsOf(event, thread_.thread % kWarpSize)[kAddressColumn];
  const Array* array = replay.map().arrayAt(address);
  if (array == nullptr || array->space != Space::Global || moment.value == kNone) return;

  // The trace has the formula of only one of a wide store's values.
  const int64_t cell = cellAtAddress(*array, address);
  if (cell != cellAtAddress(*array, address + site.bytes - 1)) return;

  // Of the variables in `alpha * sum + bias`, the one that gathers is the one that is assigned again and again.
  size_t mostChanges = 1;
  for (const uint32_t name : trace.graph.namesIn(moment.value)) {
    const Part part{trace.graph[name].variable, trace.graph[name].frameOffset};
    const auto changes = changes_.find(part);
    if (changes == changes_.end() || changes->second.size() <= mostChanges) continue;
    mostChanges = changes->second.size();
    gatherers_[{ArrayKey::at(address, thread_.block), cell}] = part;
  }
}

const VariableHistory::Change* VariableHistory::changeAt(Part part, uint32_t step) const {
  const auto changes = changes_.find(part);
  if (changes == changes_.end()) return nullptr;
  const auto next = std::ranges::upper_bound(changes->second, step, {}, &Change::step);
  return next == changes->second.begin() ? nullptr : &*std::prev(next);
}

std::optional<VariableHistory::Part> VariableHistory::gathererOf(CellId cell) const {
  const auto found = gatherers_.find(cell);
  return found == gatherers_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpwalk::replay
