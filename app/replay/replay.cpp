#include "replay/replay.hpp"

#include "trace/error.hpp"

namespace warpwalk::replay {
namespace {

constexpr size_t kMostTracedEvents = 4000;
/// About 700 MB.
constexpr size_t kMostTracedNodes = 8'000'000;

const LaunchRecord& launchAt(const Recording& recording, uint32_t launch) {
  if (launch >= recording.launches.size()) {
    fail("there is no launch {}: the run has {}, counted from 0", launch, recording.launches.size());
  }
  return recording.launches[launch];
}

}  // namespace

Replay::Replay(std::shared_ptr<const Recording> recording, uint32_t launch, BlockOrder order)
    : recording_(std::move(recording)),
      launch_(launch),
      order_(order),
      record_(launchAt(*recording_, launch)),
      map_(record_.launch, recording_->buffers),
      code_(program()),
      timeline_(record_, map_, order),
      memory_(*recording_, launch, map_, timeline_) {}

const Site* Replay::siteOf(uint32_t step) const {
  const uint32_t site = timeline_.steps()[step].site;
  return site == kNone ? nullptr : &program().sites[site];
}

std::optional<uint32_t> Replay::stepOf(const Finding& finding) const {
  const uint32_t lane = finding.witness.thread % kWarpSize;
  for (const Piece& piece : timeline_.piecesOf(finding.witness)) {
    const Event& event = eventOf(piece);
    if (event.site != finding.site) continue;
    if (!program().sites[event.site].isAccess() || *record_.log.wordsOf(event, lane) == finding.address) {
      return piece.step;
    }
  }
  return std::nullopt;
}

const ThreadTrace& Replay::traceOf(ThreadId thread) const {
  if (const auto known = traces_.find(thread); known != traces_.end()) return known->second;
  const ThreadTrace& trace =
      traces_.try_emplace(thread, record_, code_, map_, timeline_.eventsOf(thread), thread, kMostTracedEvents)
          .first->second;
  tracedNodes_ += trace.graph.size();
  return trace;
}

void Replay::trimTraces() const {
  if (tracedNodes_ < kMostTracedNodes) return;
  traces_.clear();
  tracedNodes_ = 0;
}

ThreadTrace Replay::wholeTraceOf(ThreadId thread) const {
  return {record_, code_, map_, timeline_.eventsOf(thread), thread, SIZE_MAX};
}

}  // namespace warpwalk::replay
