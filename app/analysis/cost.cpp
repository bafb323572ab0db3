#include "analysis/cost.hpp"

#include <algorithm>

namespace warpwalk::analysis {
namespace {

constexpr uint32_t kSectorBytes = 32;
constexpr uint32_t kBanks = 32;
constexpr uint32_t kBankBytes = 4;

/// A few numbers, usually added in order, of which only the different ones count.
class DistinctSet {
 public:
  /// Returns whether the number is new.
  bool add(uint64_t number) {
    const bool beyond = count_ == 0 || number > largest_;
    if (!beyond &&
        (number == numbers_[count_ - 1] || std::count(numbers_.begin(), numbers_.begin() + count_, number) != 0)) {
      return false;
    }
    if (beyond) largest_ = number;
    numbers_[count_++] = number;
    return true;
  }
  [[nodiscard]] uint32_t size() const { return count_; }

 private:
  std::array<uint64_t, kWarpSize> numbers_;
  uint64_t largest_ = 0;
  uint32_t count_ = 0;
};

/// The lanes that shared memory serves together. Each bank gives one word at a time, to all the lanes that want it.
struct Phase {
  DistinctSet words;
  std::array<uint8_t, kBanks> wordsInBank{};
  uint8_t wavefronts = 0;
};

}  // namespace

void CostCounter::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const SiteKind kind = siteOf(event).kind;
    if (kind == SiteKind::Load || kind == SiteKind::Store) countAccess(batch, event);
    if (kind != SiteKind::Branch) continue;
    ++cost_.branches;
    if (event.flagged != 0 && event.flagged != event.lanes) ++cost_.divergentBranches;
  }
}

void CostCounter::countAccess(const EventLog& batch, const Event& event) {
  const Site& site = siteOf(event);
  // A phase moves 128 bytes: a whole warp's words, half a warp's doubles, or a quarter's float4s.
  const uint32_t lanesPerPhase = kBanks * kBankBytes / std::clamp(site.bytes, kBankBytes, 16U);
  DistinctSet sectors;
  std::array<Phase, 4> phases;
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    if (hasLane(event.flagged, lane)) return;
    if (spaceOf(address) == Space::Global) sectors.add(address / kSectorBytes);
    if (spaceOf(address) != Space::Shared) return;
    // Wide accesses are aligned, so two of them collide in all their banks or in none.
    const uint64_t word = (map().placements()[rangeOf(address)].offset + offsetOf(address)) / kBankBytes;
    Phase& phase = phases[lane / lanesPerPhase];
    if (phase.words.add(word)) phase.wavefronts = std::max(phase.wavefronts, ++phase.wordsInBank[word % kBanks]);
  });
  const bool loads = site.kind == SiteKind::Load;
  (loads ? cost_.globalLoadRequests : cost_.globalStoreRequests) += sectors.size() > 0 ? 1 : 0;
  (loads ? cost_.globalLoadSectors : cost_.globalStoreSectors) += sectors.size();
  for (const Phase& phase : phases) {
    (loads ? cost_.sharedLoadWavefronts : cost_.sharedStoreWavefronts) += phase.wavefronts;
  }
}

void CostCounter::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) { record.cost = cost_; }

}  // namespace warpwalk::analysis
