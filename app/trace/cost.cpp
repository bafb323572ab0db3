#include "trace/cost.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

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

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
#pragma GCC unroll 16
  for (uint64_t Cost::* count :
       {&Cost::globalLoadRequests, &Cost::globalLoadSectors, &Cost::globalStoreRequests, &Cost::globalStoreSectors,
        &Cost::sharedLoadWavefronts, &Cost::sharedStoreWavefronts, &Cost::branches, &Cost::divergentBranches,
        &Cost::sharedRequests, &Cost::usedBytes, &Cost::fewestWavefronts, &Cost::warpSteps, &Cost::laneSteps,
        &Cost::barriers, &Cost::atomics, &Cost::globalAtomics}) {
    this->*count += other.*count;
  }
  return *this;
}

WarpAccess::WarpAccess(const MemoryMap& map, const Site& site, const EventLog& log, const Event& event)
    : map_(map), site_(site) {
  log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    addresses_[lane] = words[kAddressColumn];
    lanes_[static_cast<size_t>(spaceOf(addresses_[lane]))] |= laneBit(lane) & ~event.flagged;
  });
}

uint32_t WarpAccess::lanesPerGroup() const {
  // A wavefront moves 128 bytes: a whole warp's words, half a warp's doubles, or a quarter's float4s.
  const uint32_t lanes = kBanks * kBankBytes / std::clamp(site_.bytes, kBankBytes, 16U);
  if (lanes == kWarpSize || site_.kind != SiteKind::Load) return lanes;
  // A load serves twice as many if every lane wants what its neighbour does, or if every lane wants what the next but
  // one does.
  const LaneMask active = lanesIn(Space::Shared);
  const auto pairedWith = [&](uint32_t flip) {
    for (const uint32_t lane : Lanes{active}) {
      if (hasLane(active, lane ^ flip) && addresses_[lane ^ flip] != addresses_[lane]) return false;
    }
    return true;
  };
  return pairedWith(1) || pairedWith(2) ? 2 * lanes : lanes;
}

void WarpAccess::addTo(Cost& cost) const {
  const bool loads = site_.kind == SiteKind::Load;
  if (const LaneMask global = lanesIn(Space::Global)) {
    DistinctSet places;
    DistinctSet sectors;
    for (const uint32_t lane : Lanes{global}) {
      if (places.add(addresses_[lane])) sectors.add(addresses_[lane] / kSectorBytes);
    }
    ++(loads ? cost.globalLoadRequests : cost.globalStoreRequests);
    (loads ? cost.globalLoadSectors : cost.globalStoreSectors) += sectors.size();
    cost.usedBytes += uint64_t{places.size()} * site_.bytes;
  }
  LaneMask left = lanesIn(Space::Shared);
  if (left == 0) return;
  ++cost.sharedRequests;
  for (const uint32_t size = lanesPerGroup(); left != 0; ++cost.fewestWavefronts) {
    const LaneMask group = left & kAllLanes >> (kWarpSize - size) << (firstLane(left) / size * size);
    left &= ~group;
    // Each bank gives one word at a time, to all the lanes that want it. Wide accesses are aligned, so two of them
    // collide in all their banks or in none.
    DistinctSet words;
    std::array<uint8_t, kBanks> wordsInBank{};
    uint8_t wavefronts = 0;
    for (const uint32_t lane : Lanes{group}) {
      if (const uint64_t word = wordOf(lane); words.add(word)) {
        wavefronts = std::max(wavefronts, ++wordsInBank[word % kBanks]);
      }
    }
    (loads ? cost.sharedLoadWavefronts : cost.sharedStoreWavefronts) += wavefronts;
  }
}

}  // namespace warpwalk
