#include <algorithm>
#include <map>

#include "analysis/observer_list.hpp"

namespace warpwalk::analysis {
namespace {

/// Counts how many different bytes of each buffer are read, and how many are written.
class TrafficCounter final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override { mark(batch, batch.events); }
  [[nodiscard]] bool needsLoadsFrom(uint32_t /*buffer*/) const override { return true; }
  void consumeDigest(const BlockDigest& digest) override { mark(digest.outward, digest.outward.events()); }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool runsOnDeviceThread() const override { return true; }

 private:
  template <class Log>
  void mark(const Log& batch, std::span<const Event> events);

  std::map<uint64_t, Bytes> read_;     ///< By the buffer's index, a 1 for each byte that was read.
  std::map<uint64_t, Bytes> written_;  ///< By the buffer's index, a 1 for each byte that was written.
};

template <class Log>
void TrafficCounter::mark(const Log& batch, std::span<const Event> events) {
  for (const Event& event : events) {
    const Site& site = siteOf(event);
    if (!site.isAccess()) continue;

    batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      const uint64_t address = run.address();
      if (spaceOf(address) != Space::Global) return;
      const auto markIn = [&](Bytes& marks) {
        marks.resize(map().placements()[rangeOf(address)].size);
        std::fill_n(&marks[offsetOf(address)], run.bytes, 1);
      };
      if (site.kind != SiteKind::Store) markIn(read_[arrayIndexOf(address)]);
      if (site.kind != SiteKind::Load) markIn(written_[arrayIndexOf(address)]);
    });
  }
}

void TrafficCounter::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  const auto shareIn = [](const Bytes& marks) { return shareOf(std::ranges::count(marks, 1), marks.size()); };
  for (size_t i = 0; i <= map().placements().size() / kRangesPerIndex; ++i) {
    record.traffic.push_back({shareIn(read_[i]), shareIn(written_[i])});
  }
}

}  // namespace

std::unique_ptr<Observer> makeTrafficCounter(const ObserverContext& context) {
  if (!context.options.countsTraffic) return nullptr;
  return std::make_unique<TrafficCounter>(context);
}

}  // namespace warpwalk::analysis
