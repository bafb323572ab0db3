#include "trace/cost.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

/// A set of up to 32 numbers, which is fastest when they are added in ascending order.
class DistinctSet {
 public:
  /// Returns whether the number is new.
  bool add(uint64_t number) {
    if (count_ == 0 || number > largest_) {
      largest_ = number;
    } else if (number == numbers_[count_ - 1] || std::count(numbers_.begin(), numbers_.begin() + count_, number) != 0) {
      return false;
    }
    numbers_[count_++] = number;
    return true;
  }
  [[nodiscard]] uint32_t size() const { return count_; }

 private:
  std::array<uint64_t, kWarpSize> numbers_;
  uint64_t largest_ = 0;
  uint32_t count_ = 0;
};

/// A wavefront moves 128 bytes: a whole warp's words, half a warp's doubles, or a quarter's float4s.
uint32_t lanesInWavefront(const Site& site) { return kBanks * kBankBytes / std::clamp(site.bytes, kBankBytes, 16U); }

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
  if (site.operation.continuesRequest) return;
  log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    addresses_[lane] = words[kAddressColumn];
    lanes_[static_cast<size_t>(spaceOf(addresses_[lane]))] |= laneBit(lane) & ~event.flagged;
  });
}

uint32_t WarpAccess::lanesPerGroup() const {
  const uint32_t lanes = lanesInWavefront(site_);
  if (lanes == kWarpSize || site_.kind != SiteKind::Load) return lanes;

  // A load serves twice as many lanes if they come in pairs that read the same address. The partner is the neighbouring
  // lane for all of them, or the next lane but one for all of them.
  const LaneMask active = lanesIn(Space::Shared);
  const auto pairedWith = [&](uint32_t flip) {
    for (const uint32_t lane : Lanes{active}) {
      if (hasLane(active, lane ^ flip) && addresses_[lane ^ flip] != addresses_[lane]) return false;
    }
    return true;
  };
  return pairedWith(1) || pairedWith(2) ? 2 * lanes : lanes;
}

void WarpAccess::forEachGroupIn(Space space, auto visit) const {
  const uint32_t groupSize = space == Space::Shared ? lanesPerGroup() : lanesInWavefront(site_);
  const LaneMask firstGroup = kAllLanes >> (kWarpSize - groupSize);
  for (LaneMask left = lanesIn(space); left != 0;) {
    const LaneMask group = left & (firstGroup << (firstLane(left) / groupSize * groupSize));
    left &= ~group;
    visit(group);
  }
}

uint32_t WarpAccess::wavefrontsIn(Space space) const {
  uint32_t all = 0;
  forEachGroupIn(space, [&](LaneMask group) {
    // Each bank gives one word at a time, to all the lanes that want it. Wide accesses are aligned, so two of them
    // collide in all their banks or in none, and their first words decide.
    DistinctSet words;
    std::array<uint8_t, kBanks> wordsInBank{};
    uint8_t wavefronts = 0;
    for (const uint32_t lane : Lanes{group}) {
      const uint64_t word = wordOf(lane);
      if (words.add(word)) wavefronts = std::max(wavefronts, ++wordsInBank[word % kBanks]);
    }
    all += wavefronts;
  });
  return all;
}

void WarpAccess::addTo(Cost& cost) const {
  if (lanesIn(Space::Global) != 0) addGlobalRequest(cost);
  if (lanesIn(Space::Shared) != 0) addSharedRequest(cost);
}

void WarpAccess::addGlobalRequest(Cost& cost) const {
  DistinctSet addresses;
  DistinctSet sectors;
  for (const uint32_t lane : Lanes{lanesIn(Space::Global)}) {
    if (addresses.add(addresses_[lane])) sectors.add(addresses_[lane] / kSectorBytes);
  }

  // The first access to a part of a matrix's words stands for the request that moves them whole.
  const uint32_t bytes = site_.operation.movesMatrix ? std::max(site_.bytes, kBankBytes) : site_.bytes;
  cost.usedBytes += uint64_t{addresses.size()} * bytes;
  if (site_.kind == SiteKind::Load) {
    ++cost.globalLoadRequests;
    cost.globalLoadSectors += sectors.size();
  } else {
    ++cost.globalStoreRequests;
    cost.globalStoreSectors += sectors.size();
  }
}

void WarpAccess::addSharedRequest(Cost& cost) const {
  ++cost.sharedRequests;
  (site_.kind == SiteKind::Load ? cost.sharedLoadWavefronts : cost.sharedStoreWavefronts) +=
      wavefrontsIn(Space::Shared);
  forEachGroupIn(Space::Shared, [&](LaneMask) { ++cost.fewestWavefronts; });
}

}  // namespace warpwalk
