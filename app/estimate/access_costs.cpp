#include "estimate/access_costs.hpp"

#include <cmath>
#include <set>

namespace warpwalk::estimate {

AccessCosts::Timing AccessCosts::add(const WarpAccess& access, const Step& step, Moment start, uint32_t& awaitedLines) {
  if (access.lanesIn(Space::Shared) != 0) return addShared(access, step, start);
  if (access.lanesIn(Space::Constant) != 0) return addConstant(access, start);
  if (access.lanesIn(Space::Global) == 0) return {start + speeds_.l1LatencyNs};

  // The L1 cache has banks, and can also look up only so many lines in a cycle.
  request_.assign(access, step.site.bytes);
  const double lookUpNs = static_cast<double>(request_.all().size()) * speeds_.l1LineNs;
  Timing timing{.pipeNs = std::max(access.wavefrontsIn(Space::Global) * speeds_.wavefrontNs, lookUpNs)};
  timing.arrival = start + (speeds_.l1LatencyNs + timing.pipeNs);

  if (step.site.kind == SiteKind::Load) {
    addGlobalLoad(step, start, awaitedLines, timing);
  } else if (step.site.kind == SiteKind::Store) {
    addGlobalStore();
  } else {
    const uint32_t turns = contention_.add(access, step);
    load_[Unit::L2Write] += turns * speeds_.spreadAtomicNs;
    load_[Unit::LinkWrite] += turns * speeds_.linkLoneWriteNs;
    for (const LineAccess& line : request_.all()) footprint_.add(line, AccessKind::Atomic);
    timing.arrival = timing.arrival + speeds_.l2LatencyNs;
  }
  load_[Unit::L1] += timing.pipeNs;
  return timing;
}

AccessCosts::Timing AccessCosts::addShared(const WarpAccess& access, const Step& step, Moment start) {
  double ns = 0;
  if (step.site.kind == SiteKind::Atomic) {
    ns = sharedAtomicNs(access, step, speeds_);
    load_[Unit::SharedAtomics] += ns;
  } else if (!step.isMerged) {
    ns = access.wavefrontsIn(Space::Shared) * speeds_.wavefrontNs;
    load_[Unit::L1] += ns;
  }
  return {start + (speeds_.sharedLatencyNs + ns), ns};
}

AccessCosts::Timing AccessCosts::addConstant(const WarpAccess& access, Moment start) {
  // Constant memory serves one address at a time.
  const LaneMask lanes = access.lanesIn(Space::Constant);
  std::set<uint64_t> others;
  for (const uint32_t lane : Lanes{lanes}) {
    if (access.addressOf(lane) != access.addressOf(firstLane(lanes))) others.insert(access.addressOf(lane));
  }
  const double ns = static_cast<double>(others.size()) * speeds_.wavefrontNs;
  load_[Unit::L1] += ns;
  return {start + (speeds_.sharedLatencyNs + ns), ns};
}

Moment AccessCosts::latencyOf(uint32_t lines) const {
  const double doublings = std::log2(lines);
  return {speeds_.l2LatencyNs + doublings * speeds_.l2SpreadNs,
          speeds_.memoryLatencyNs + doublings * speeds_.memorySpreadNs};
}

void AccessCosts::addGlobalLoad(const Step& step, Moment start, uint32_t& awaitedLines, Timing& timing) {
  for (const LineAccess& line : request_.all()) {
    footprint_.add(line, AccessKind::Read);
    L1Cache::Line& cached = l1_.use(line.line, start);
    if (step.site.synchronising) cached.sectors = 0;

    if (const auto missing = static_cast<SectorMask>(line.sectors() & ~cached.sectors); missing != 0) {
      const double bytes = sectorCount(missing) * kSectorBytes;
      bytesFromL2_ += bytes;
      load_[Unit::L2Read] += std::max(speeds_.l2LoneReadNs, bytes / speeds_.l2ReadGBs);
      load_[Unit::LinkRead] += std::max(speeds_.linkLoneReadNs, bytes / speeds_.linkReadGBs);
      // Storing what arrives takes one more pass.
      load_[Unit::L1] += speeds_.wavefrontNs * bytes / kLineBytes;

      cached.sectors |= missing;
      cached.arrival = start + latencyOf(++awaitedLines);
    }

    if (cached.arrival.uncached <= timing.arrival.uncached) continue;

    // The warps' clocks are not in step. A warp that is ahead of the one that asked for the line would ask itself.
    const Moment arrival = earlier(cached.arrival, start + latencyOf(std::max(awaitedLines, 1U)));
    timing.leavesL1 = timing.leavesL1 || arrival.uncached > timing.arrival.uncached;
    timing.arrival = later(timing.arrival, arrival);
  }
}

void AccessCosts::addGlobalStore() {
  // The L1 cache passes each store on as it is.
  for (const LineAccess& line : request_.all()) {
    footprint_.add(line, AccessKind::Write);
    const uint32_t partial = sectorCount(line.partialSectors());
    const uint32_t sectors = sectorCount(line.sectors());
    const double inBulk = (sectors - partial) * kSectorBytes / speeds_.l2WriteGBs + partial * speeds_.l2PartWriteNs;
    load_[Unit::L2Write] += std::max(speeds_.l2LoneWriteNs, inBulk);
    load_[Unit::LinkWrite] += std::max(speeds_.linkLoneWriteNs, sectors * kSectorBytes / speeds_.linkWriteGBs);
  }
}

}  // namespace warpwalk::estimate
