#include "analysis/traffic.hpp"

#include <algorithm>

namespace warpwalk::analysis {

void TrafficCounter::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (!site.isAccess()) continue;
    batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      const uint64_t address = run.address();
      if (spaceOf(address) != Space::Global) return;
      const auto mark = [&](Bytes& marks) {
        marks.resize(map().placements()[rangeOf(address)].size);
        std::fill_n(&marks[offsetOf(address)], run.bytes, 1);
      };
      if (site.kind != SiteKind::Store) mark(read_[arrayIndexOf(address)]);
      if (site.kind != SiteKind::Load) mark(written_[arrayIndexOf(address)]);
    });
  }
}

void TrafficCounter::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  const auto shareIn = [](const Bytes& marks) { return shareOf(std::ranges::count(marks, 1), marks.size()); };
  for (size_t i = 0; i <= map().placements().size() / kRangesPerIndex; ++i) {
    record.traffic.push_back({shareIn(read_[i]), shareIn(written_[i])});
  }
}

}  // namespace warpwalk::analysis
