#include "estimate/block_meter.hpp"

#include <cmath>
#include <utility>

namespace warpwalk::estimate {
namespace {

/// A thread needs about this many registers for other things than loads that are on their way.
constexpr uint32_t kOtherRegisters = 12;
constexpr uint32_t kFewestAwaitedWords = 8;
constexpr size_t kMostTimedStretches = 4000;

}  // namespace

void BlockDemand::add(const BlockDemand& other, double times) {
  load.add(other.load, times);
  flops.add(other.flops, times);
  bytesFromL2 += times * other.bytesFromL2;
  life = life + Moment{times * other.life.cached, times * other.life.uncached};
}

BlockMeter::BlockMeter(const Parts& parts, std::vector<TimedStretch>* stretches)
    : parts_(parts), accessCosts_(parts.speeds, parts.l1, parts.footprint, parts.contention, demand_.load) {
  const uint32_t awaitedWords =
      std::max(parts.registersPerThread, kOtherRegisters + kFewestAwaitedWords) - kOtherRegisters;
  warps_.assign(parts.launch.warpsPerBlock(),
                {{parts.launch.program.registerBytes.size(), awaitedWords, parts.speeds}});
  warps_[0].clock.stretches = stretches;
}

void BlockMeter::issueUpTo(Warp& warp, uint32_t step) {
  for (; warp.nextStep < std::min(step, warp.endStep); ++warp.nextStep) {
    const Step& next = parts_.code.step(warp.nextStep);
    if (next.role != Step::Role::Access) {
      warp.clock.issue(next);
      continue;
    }

    // An access with no event went to the thread's local memory, or continues the request before it.
    const Moment start = warp.clock.startOfAccess(next, true);
    demand_.load[Unit::L1] += parts_.speeds.wavefrontNs;
    warp.clock.issueAccess(next, true, start, start + parts_.speeds.l1LatencyNs, parts_.speeds.wavefrontNs);
  }
}

void BlockMeter::access(Warp& warp, const EventLog& batch, const Event& event) {
  const uint32_t index = parts_.code.stepAt(event.site);
  issueUpTo(warp, index);
  if (warp.nextStep == index) ++warp.nextStep;

  const Step& step = parts_.code.step(index);
  const WarpAccess request(parts_.map, step.site, batch, event);
  const bool isShared = request.lanesIn(Space::Global) == 0;
  const Moment start = warp.clock.startOfAccess(step, isShared);
  const AccessCosts::Timing timing = accessCosts_.add(request, step, start, warp.clock.awaitedLines);
  warp.clock.issueAccess(step, isShared, start, timing.arrival, timing.pipeNs);
  if (timing.leavesL1) warpsThatLeftL1_ |= 1U << event.warp;
}

Moment BlockMeter::lastArrival() {
  Moment last;
  for (Warp& warp : warps_) {
    if (warp.isAtBarrier) last = later(last, warp.clock.settle(true));
  }

  // Each warp's clock has the mean of a wait that varies, and the block waits for the longest.
  const double doublings = std::log2(std::max(std::popcount(std::exchange(warpsThatLeftL1_, 0U)), 1));
  return last + Moment{doublings * parts_.speeds.l2SpreadNs, doublings * parts_.speeds.memorySpreadNs};
}

void BlockMeter::consume(const EventLog& batch) {
  const CardSpeeds& speeds = parts_.speeds;
  for (const Event& event : batch.events) {
    Warp& warp = warps_[event.warp];
    const Site& site = parts_.launch.program.sites[event.site];
    if (site.isAccess()) access(warp, batch, event);
    if (site.endsThread() && site.kind != SiteKind::Exit) hasFailed_ = true;

    // All the warps log a barrier before any of them goes on.
    if (site.kind == SiteKind::Barrier || site.kind == SiteKind::PartialBarrier) {
      issueUpTo(warp, warp.endStep);
      warp.isAtBarrier = true;
    }

    const Run* run = parts_.code.runAt(event.site);
    if (run == nullptr) continue;
    if (warp.isAtBarrier) {
      const Moment opens =
          lastArrival() + (speeds.barrierLatencyNs + static_cast<double>(warps_.size()) * speeds.barrierNs);
      for (Warp& each : warps_) {
        if (std::exchange(each.isAtBarrier, false)) each.clock.waitUntil(opens);
      }
    }

    issueUpTo(warp, warp.endStep);
    warp.nextStep = run->firstStep;
    warp.endStep = run->endStep;
    demand_.load.add(run->load);
    demand_.flops.add(run->flopsPerLane, laneCount(event.lanes));
  }

  WarpClock& first = warps_[0].clock;
  if (first.stretches != nullptr && first.stretches->size() > kMostTimedStretches) first.stretches = nullptr;
}

BlockDemand BlockMeter::finish() {
  // The block's end is like a barrier, but a warp that comes to it does not wait.
  for (Warp& warp : warps_) {
    issueUpTo(warp, warp.endStep);
    warp.clock.settle();
    warp.clock.stretches = nullptr;
    warp.isAtBarrier = true;
  }
  demand_.life = lastArrival();
  demand_.bytesFromL2 = accessCosts_.bytesFromL2();
  return demand_;
}

}  // namespace warpwalk::estimate
