#include "runtime/launch/launch_watch.hpp"

#include <fmt/format.h>

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostAssertionBytes = size_t{1} << 20;

Use useOf(const Site& site) {
  if (site.kind == SiteKind::Load) return site.synchronising && !site.onlyVolatile ? Use::Atomic : Use::Read;
  if (site.onlyVolatile || site.atomicScope == MemoryScope::System) return Use::Signal;
  return site.synchronising ? Use::Atomic : Use::Write;
}

/// The lanes between two that use shared memory are taken to use it too, which saves a look at most events' lanes.
bool loadsOnlyShared(const EventLog& batch, const Event& event, const Site& site) {
  const uint64_t* words = batch.wordsOf(event);
  const auto isShared = [](uint64_t address) { return spaceOf(address) == Space::Shared; };
  return site.kind == SiteKind::Load && isShared(words[0]) && isShared(words[event.wordCount() - event.columns]);
}

}  // namespace

void LaunchWatch::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = launch_.program.sites[event.site];
    if (site.kind == SiteKind::Trap) noteTrap(event, site);
    if (site.isAccess() && !loadsOnlyShared(batch, event, site)) noteAccess(batch, event, site);
  }
  outcome_.events += batch.events.size();
}

void LaunchWatch::consumeDigest(const analysis::BlockDigest& digest) {
  for (const Event& event : digest.outward.events()) {
    if (const Site& site = launch_.program.sites[event.site]; site.isAccess()) noteAccess(digest.outward, event, site);
  }
  for (const auto& [buffer, span] : digest.quietLoads) outcome_.read[buffer].add(span);
  outcome_.events += digest.eventCount;
}

void LaunchWatch::finish() {
  for (Stretch& stretch : stretches_) flush(stretch);
}

template <class Log>
void LaunchWatch::noteAccess(const Log& batch, const Event& event, const Site& site) {
  Stretch& stretch = stretches_[event.site];
  batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
    const uint64_t address = run.address();
    if (rangeOf(address) != stretch.range) {
      if (spaceOf(address) != Space::Global && spaceOf(address) != Space::Constant) return;
      retarget(stretch, site, address);
    }

    const auto first = static_cast<uint64_t>(offsetOf(address));
    const bool isApart = first > stretch.span.end || first + run.bytes < stretch.span.first;
    if (stretch.exact != nullptr && isApart) flush(stretch);
    stretch.span.add({first, first + run.bytes});
  });
}

void LaunchWatch::flush(Stretch& stretch) {
  if (stretch.span.isEmpty()) return;
  stretch.hull->add(stretch.span);
  if (stretch.exact != nullptr) stretch.exact->add(stretch.span.first, stretch.span.end);
  stretch.span = {};
}

void LaunchWatch::retarget(Stretch& stretch, const Site& site, uint64_t address) {
  flush(stretch);
  const auto buffer = static_cast<uint32_t>(arrayIndexOf(address));
  stretch.range = rangeOf(address);
  stretch.hull = site.kind == SiteKind::Load ? &outcome_.read[buffer] : &outcome_.written[buffer];
  stretch.exact = followed_.contains(buffer) ? &outcome_.footprints[buffer][useOf(site)] : nullptr;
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
