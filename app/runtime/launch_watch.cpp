#include "runtime/launch_watch.hpp"

#include <fmt/format.h>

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
    if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) continue;
    batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      const uint64_t address = run.address();
      if (spaceOf(address) != Space::Global) return;
      if (std::exchange(latestRange_, rangeOf(address)) != rangeOf(address)) {
        latest_ = &outcome_.written[static_cast<uint32_t>(arrayIndexOf(address))];
      }
      const auto first = static_cast<uint64_t>(offsetOf(address));
      latest_->add({first, first + run.bytes});
    });
  }
  outcome_.events += batch.events.size();
  progress_.addEndedThreads(ended);
}

void LaunchWatch::noteTrap(const Event& event, const Site& site) {
  outcome_.trapped = true;
  for (const uint32_t lane : Lanes{site.function.empty() ? 0 : event.lanes}) {
    if (outcome_.failedAssertions.size() > kMostAssertionBytes) return;
    const Dim3 block = launch_.grid.pointAt(event.block);
    const Dim3 thread = launch_.block.pointAt(event.threadOf(lane).thread);
    outcome_.failedAssertions += fmt::format("{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                                             launch_.program.placeOf(site.line), site.function, block.x, block.y,
                                             block.z, thread.x, thread.y, thread.z, site.text);
  }
}

}  // namespace warpwalk::runtime
