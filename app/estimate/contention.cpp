#include "estimate/contention.hpp"
#include <span>
#include <utility>

namespace warpwalk::estimate {
namespace {

/// About this many consecutive bytes belong to one slice of the L2 cache, which does one turn at a time.
constexpr uint64_t kSliceBytes = 512;

}  // namespace

void Contention::join(Queue& queue, double ns) const {
  queue.ns += ns;
  if (std::exchange(queue.latestBlock, blocks_) != blocks_) ++queue.blocks;
}

uint32_t Contention::add(const WarpAccess& access, const Step& step) {
  std::array<uint64_t, kWarpSize> addresses{};
  size_t count = 0;
  for (const uint32_t lane : Lanes{access.lanesIn(Space::Global)}) addresses[count++] = access.addressOf(lane);
  if (step.isAggregated) count = 1;
  std::ranges::sort(std::span(addresses).first(count));

  uint32_t allTurns = 0;
  for (size_t next = 0; next < count;) {
    const uint64_t sector = addresses[next] / kSectorBytes;
    uint32_t turns = 0;
    for (uint32_t same = 0; next < count && addresses[next] / kSectorBytes == sector; ++next) {
      same = same > 0 && addresses[next] == addresses[next - 1] ? same + 1 : 1;
      turns = std::max(turns, same);
    }

    // An addition of floats takes longer than a turn, and the next one in its sector must wait for it.
    join(slices_[sector * kSectorBytes / kSliceBytes], turns * speeds_.sameIntegerAtomicNs);
    if (isFloat(step.site.type)) join(floatSectors_[sector], turns * speeds_.sameFloatAtomicNs);
    allTurns += turns;
  }
  return allTurns;
}

double Contention::longestQueueNs(uint64_t gridBlocks) const {
  double longest = 0;
  for (const auto* queues : {&slices_, &floatSectors_}) {
    for (const auto& [place, queue] : *queues) {
      // What only one block of the sample uses is taken to be that block's own.
      longest = std::max(longest, queue.ns * (queue.blocks > 1 ? shareOf(gridBlocks, blocks_) : 1));
    }
  }
  return longest;
}

double sharedAtomicNs(const WarpAccess& access, const Step& step, const CardSpeeds& speeds) {
  if (step.isAggregated || step.countsByOne) return access.wavefrontsIn(Space::Shared) * speeds.wavefrontNs;

  std::array<uint32_t, kBanks> lanesInBank{};
  for (const uint32_t lane : Lanes{access.lanesIn(Space::Shared)}) ++lanesInBank[access.wordOf(lane) % kBanks];
  const bool needsLoop = isFloat(step.site.type) || step.site.bytes == 8;
  return std::ranges::max(lanesInBank) * (needsLoop ? speeds.sharedFloatAtomicNs : speeds.wavefrontNs);
}

}  // namespace warpwalk::estimate
