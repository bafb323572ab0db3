#pragma once

#include "trace/events.hpp"
#include "trace/memory.hpp"

namespace warpwalk {

/// Calls `visit(address, span)` for each run of global memory that an event of the batch wrote, by a store or by an
/// atomic. `address` is where the run begins, and `span` is its bytes within their buffer. `site` is the event's own.
/// The batch is an EventLog or a RangeLog.
template <class Log, class Visit>
void forEachGlobalWrite(const Log& batch, const Event& event, const Site& site, Visit visit) {
  if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) return;

  batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
    const uint64_t address = run.address();
    if (spaceOf(address) != Space::Global) return;
    const auto first = static_cast<uint64_t>(offsetOf(address));
    visit(address, WrittenSpan{first, first + run.bytes});
  });
}

}  // namespace warpwalk
