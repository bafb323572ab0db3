#include "replay/flow/launch_flow.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "replay/way.hpp"

namespace warpwalk::replay {
namespace {

uint32_t scopeOf(uint64_t address, uint32_t block) { return spaceOf(address) == Space::Shared ? block : kNone; }

/// Returns a hash of the sites that a lane passes, and of what it decides at each.
uint64_t hashOfWay(const EventLog& log, std::span<const uint32_t> events, uint32_t lane) {
  uint64_t hash = 0;
  for (const uint32_t index : events) hash = wayAfter(hash, log.events[index], lane);
  return hash;
}

}  // namespace

LaunchFlow::LaunchFlow(const Recording& recording, uint32_t launch)
    : record(recording.launches[launch]),
      map(record.launch, recording.buffersOf(launch)),
      code(record.launch.program),
      timeline(record, map),
      branches_(record.launch.program) {
  for (uint32_t index = 0; index < record.log.events.size(); ++index) {
    const Event& event = record.log.events[index];
    const Site& site = record.launch.program.sites[event.site];
    if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) continue;
    record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      const bool failedSwap = site.text == "cas" && words[kValueColumn] == words[kAtomicResultColumn];
      if (hasLane(event.flagged, lane) || failedSwap) return;
      addWrite(words[kAddressColumn], site.bytes, &words[site.resultColumn()],
               {.event = index, .thread = event.threadOf(lane)});
    });
  }
}

void LaunchFlow::addWrite(uint64_t address, uint32_t size, const void* bytes, Write write) {
  std::vector<Write>& all = writes_[scopeOf(address, write.thread.block)].all;
  const uint32_t partSize = std::min(size, kWordBytes);
  for (uint32_t done = 0; done < size; done += partSize) {
    const uint64_t bits = loadBits(static_cast<const uint8_t*>(bytes) + done, partSize);
    write.word = (address + done) / kWordBytes;
    write.byteMask = static_cast<uint8_t>(byteMaskOf(address, partSize));
    write.bits = static_cast<uint32_t>(bits << shiftOf(address));
    all.push_back(write);
  }
}

const ThreadFlow& LaunchFlow::flowOf(ThreadId thread) {
  if (const auto known = flows_.find(thread); known != flows_.end()) return known->second;
  return flows_.try_emplace(thread, record.launch, record.log, code, branches_, map, timeline.eventsOf(thread), thread)
      .first->second;
}

/// A write that did not happen is not in the log, so the threads that could have made it have to be run again.
void LaunchFlow::addAvoidedWrites(uint32_t scope, const std::stop_token& stop) {
  // Whether data decides a branch follows from the way that a thread takes through the code. Once several threads of
  // one way have avoided nothing, its others are passed over: there may be a million.
  constexpr uint32_t kThreadsThatSettleAWay = 16;
  std::map<uint64_t, uint32_t> threadsWithoutByWay;
  std::set<uint64_t> waysThatAvoid;

  // The writes are gathered first, so that a stop leaves the index unchanged. The flows are too many to keep.
  std::vector<std::pair<ThreadFlow::Node, Write>> avoided;
  for (const uint32_t block : scope == kNone ? record.keptBlocks : std::vector{scope}) {
    if (stop.stop_requested()) fail("stopped");
    for (uint32_t index = 0; index < record.launch.threadsPerBlock(); ++index) {
      const ThreadId thread{block, index};
      const std::vector<uint32_t> events = timeline.eventsOf(thread);
      const uint64_t way = hashOfWay(record.log, events, index % kWarpSize);
      if (!waysThatAvoid.contains(way) && threadsWithoutByWay[way]++ >= kThreadsThatSettleAWay) continue;

      const ThreadFlow flow(record.launch, record.log, code, branches_, map, events, thread);
      for (const uint32_t node : flow.avoidedWrites) {
        waysThatAvoid.insert(way);
        if (scopeOf(flow.nodes[node].address, block) != scope) continue;
        avoided.emplace_back(flow.nodes[node],
                             Write{.event = flow.nodes[node].event, .thread = thread, .avoidedNode = node});
      }
    }
  }
  for (const auto& [node, write] : avoided) addWrite(node.address, sizeOf(node.value.type), &node.value.bits, write);
}

std::span<const LaunchFlow::Write> LaunchFlow::writesTo(uint64_t address, uint32_t block, const std::stop_token& stop) {
  Writes& writes = writes_[scopeOf(address, block)];
  if (!writes.indexed) {
    if (branches_.mayAvoidWrites()) addAvoidedWrites(scopeOf(address, block), stop);
    std::ranges::stable_sort(writes.all, {},
                             [](const Write& write) { return std::tuple(write.word, write.event, write.thread); });
    writes.indexed = true;
  }
  return std::ranges::equal_range(writes.all, address / kWordBytes, {}, &Write::word);
}

}  // namespace warpwalk::replay
