#include "replay/replay.hpp"

#include "base/error.hpp"
#include "trace/device/console.hpp"

namespace warpwalk::replay {
namespace {

/// A cached trace follows at most this many events of its thread.
constexpr size_t kMostTracedEvents = 4000;
/// The cache of traces is emptied at this many nodes, which take about 700 MB.
constexpr size_t kMostTracedNodes = 8'000'000;

const LaunchRecord& launchAt(const Recording& recording, uint32_t launch) {
  if (recording.launches.empty()) fail("the program launched no kernel");
  if (launch >= recording.launches.size()) {
    fail("there is no launch {}: the run has {}, counted from 0", launch, recording.launches.size());
  }
  return recording.launches[launch];
}

}  // namespace

Replay::Replay(std::shared_ptr<const Recording> recording, uint32_t launch, WithoutSteps /*tag*/)
    : recording_(std::move(recording)),
      launch_(launch),
      record_(launchAt(*recording_, launch)),
      map_(record_.launch, buffers()),
      code_(program()) {}

Replay::Replay(std::shared_ptr<const Recording> recording, uint32_t launch, BlockOrder order)
    : Replay(std::move(recording), launch, WithoutSteps{}) {
  order_ = order;
  timeline_.emplace(record_, map_, order);
  memory_.emplace(*recording_, launch, map_, *timeline_);
}

void Replay::requireShown(uint32_t repeat) const {
  // A launch that is no part of a whole program always has its steps.
  const HostedLaunch& hosted = record_.hosted.value_or(HostedLaunch{.kept = true});
  if (repeat != Focus::kLast && repeat >= hosted.repeats) {
    fail("there is no repeat {}: launch {} has {}, counted from 0", repeat, launch_, hosted.repeats);
  }
  if (!hosted.kept) {
    fail(
        "launch {} was checked, but the recording does not have its steps. `warpwalk record --launch {}` keeps them, "
        "unless its buffers take more than 768 MiB",
        launch_, launch_);
  }
  if (repeat != Focus::kLast && repeat != 0 && repeat != hosted.shownRepeat) {
    fail("the recording has only repeat {} of launch {}", hosted.shownRepeat, launch_);
  }
}

const Site* Replay::siteOf(uint32_t step) const {
  const uint32_t site = timeline().steps()[step].site;
  return site == kNone ? nullptr : &program().sites[site];
}

const ThreadTrace& Replay::traceOf(ThreadId thread) const {
  if (const auto known = traces_.find(thread); known != traces_.end()) return known->second;
  const auto added = traces_.try_emplace(thread, launch(), record_.log, code_, map_, timeline().eventsOf(thread),
                                         thread, kMostTracedEvents);
  const ThreadTrace& trace = added.first->second;
  tracedNodes_ += trace.graph.size();
  return trace;
}

void Replay::trimTraces() const {
  if (tracedNodes_ < kMostTracedNodes) return;
  traces_.clear();
  tracedNodes_ = 0;
}

ThreadTrace Replay::wholeTraceOf(ThreadId thread, const ThreadTrace::Reader& reader) const {
  // There may be no timeline, so the thread's events are picked from the log.
  std::vector<uint32_t> events;
  for (uint32_t index = 0; index < record_.log.events.size(); ++index) {
    const Event& event = record_.log.events[index];
    const uint32_t lane = thread.thread % kWarpSize;
    if (event.threadOf(lane) == thread && hasLane(event.lanes, lane)) events.push_back(index);
  }
  return {launch(), record_.log, code_, map_, std::move(events), thread, SIZE_MAX, reader};
}

}  // namespace warpwalk::replay
