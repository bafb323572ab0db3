#include "runtime/launch/launch_watch.hpp"

#include <fmt/format.h>

#include "trace/global_writes.hpp"

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostAssertionBytes = size_t{1} << 20;

}  // namespace

void LaunchWatch::consume(const EventLog& batch) {
  uint64_t ended = 0;
  for (const Event& event : batch.events) {
    const Site& site = launch_.program.sites[event.site];
    if (site.endsThread()) ended += laneCount(event.lanes);
    if (site.kind == SiteKind::Trap) noteTrap(event, site);
    forEachGlobalWrite(batch, event, site, [&](uint64_t address, WrittenSpan span) { noteWrite(address, span); });
  }
  outcome_.events += batch.events.size();
  progress_.addEndedThreads(ended);
}

void LaunchWatch::noteWrite(uint64_t address, WrittenSpan span) {
  if (rangeOf(address) != latestRange_) {
    latestRange_ = rangeOf(address);
    latestSpan_ = &outcome_.written[static_cast<uint32_t>(arrayIndexOf(address))];
  }
  latestSpan_->add(span);
}

void LaunchWatch::noteTrap(const Event& event, const Site& site) {
  outcome_.trapped = true;

  // Only an assertion names its function. A plain trap prints nothing.
  if (site.function.empty()) return;
  for (const uint32_t lane : Lanes{event.lanes}) {
    if (outcome_.failedAssertions.size() > kMostAssertionBytes) return;
    const Dim3 block = launch_.grid.pointAt(event.block);
    const Dim3 thread = launch_.block.pointAt(event.threadOf(lane).thread);
    outcome_.failedAssertions += fmt::format("{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                                             launch_.program.placeOf(site.line), site.function, block.x, block.y,
                                             block.z, thread.x, thread.y, thread.z, site.text);
  }
}

}  // namespace warpwalk::runtime
