#include "ui/timeline/timeline_times.hpp"

#include <algorithm>
#include <map>

namespace warpwalk::ui {

double millisecondsOf(const ProgramTimeline& timeline, std::span<const uint32_t> items) {
  std::map<uint32_t, double> inLane;
  ByEngine<double> inEngine;
  double longest = 0;
  for (const uint32_t index : items) {
    const TimelineItem& item = timeline.items[index];
    const double milliseconds = item.milliseconds.value_or(0);
    longest = std::max(longest, inLane[item.lane] += milliseconds);
    if (item.engine != TimelineItem::Engine::None) longest = std::max(longest, inEngine[item.engine] += milliseconds);
  }
  return longest;
}

std::optional<ProgramTime> timeOf(const ProgramTimeline& timeline, const WorkOrder& order) {
  if (timeline.unlistedAtEnd != 0 || order.size() < timeline.items.size()) return std::nullopt;

  ProgramTime time;
  std::vector<double> ends;
  ByEngine<double> engineEnds;
  double host = 0;
  for (uint32_t index = 0; index < order.size(); ++index) {
    const TimelineItem& item = timeline.items[index];
    const bool isOfDevice = item.lane != 0 && isWork(item) && item.kind != TimelineItem::Kind::HostFunction;
    if (item.unlistedBefore != 0 || (isOfDevice && !item.milliseconds)) return std::nullopt;

    // An item begins once the host has asked for it, all that it waits for has ended, and its engine is free.
    double start = std::max(host, engineEnds[item.engine]);
    if (const uint32_t previous = order.previousInLane(index); previous != kNone) {
      start = std::max(start, ends[previous]);
    }
    for (const uint32_t awaited : order.awaitedBy(index)) start = std::max(start, ends[awaited]);

    const double end = ends.emplace_back(start + item.milliseconds.value_or(0));
    if (item.engine != TimelineItem::Engine::None) engineEnds[item.engine] = end;
    if (isOfDevice) host += timeline.askingMilliseconds;
    if (item.lane == 0 || item.blocksHost) host = end;
    time.milliseconds = std::max(time.milliseconds, end);
    time.withoutOverlap += item.milliseconds.value_or(0);
  }
  return time.withoutOverlap > 0 ? std::optional(time) : std::nullopt;
}

}  // namespace warpwalk::ui
