#include "cpu/barriers.hpp"

#include <algorithm>

namespace warpwalk::cpu {
namespace {

/// Returns what the barrier at which a whole block waits does for the grid. As on a GPU, that is up to thread 0.
SyncRole gridRoleOf(const Block& block) {
  for (const WarpRunner& warp : block.warps) {
    if (const Site* site = warp.barrierOfThreadZero()) return site->operation.role;
  }
  return SyncRole::None;
}

}  // namespace

Barriers::Barriers(const Launch& launch, uint32_t blockCount)
    : blockCount_(blockCount),
      hasPartialBarriers_(launch.program.has(SiteKind::PartialBarrier)),
      hasPhaseWaits_(launch.program.has(SiteKind::PhaseWait)) {}

bool Barriers::release(Block& block) {
  bool changed = releaseWholeBlock(block);
  if (hasPartialBarriers_ && releaseParts(block)) changed = true;
  if (!hasPhaseWaits_) return changed;

  for (WarpRunner& warp : block.warps) {
    if (warp.leaveCompletePhases()) changed = true;
  }
  return changed;
}

bool Barriers::awaitsGrid(const Block& block) const {
  if (block.gridArrivals == 0 || arrivedBlocks_[block.gridArrivals - 1] == blockCount_) return false;
  return std::ranges::all_of(block.warps, &WarpRunner::allAtBarrier) && gridRoleOf(block) == SyncRole::WaitForGrid;
}

bool Barriers::releaseWholeBlock(Block& block) {
  if (!std::ranges::all_of(block.warps, &WarpRunner::allAtBarrier) || awaitsGrid(block)) return false;

  uint32_t number = kNone;
  uint32_t votes = 0;
  uint32_t voters = 0;
  for (const WarpRunner& warp : block.warps) {
    if (warp.alive() == 0) continue;
    if (voters == 0) number = warp.barrierNumber();
    if (number == kNone || warp.barrierNumber() != number) return false;
    votes += warp.barrierVotes();
    voters += laneCount(warp.alive());
  }

  if (gridRoleOf(block) == SyncRole::ArriveAtGrid) {
    if (block.gridArrivals == arrivedBlocks_.size()) arrivedBlocks_.push_back(0);
    ++arrivedBlocks_[block.gridArrivals++];
  }
  for (WarpRunner& warp : block.warps) warp.leaveBarrier(votes, voters);
  return true;
}

bool Barriers::releaseParts(Block& block) {
  bool changed = false;
  for (WarpRunner& warp : block.warps) {
    const std::optional<WarpRunner::PartialArrival> arrival = warp.arriveAtPartialBarrier();
    if (!arrival) continue;
    changed = true;

    Block::Meeting& meeting = block.meetings[arrival->inputs.number % kBarriersPerBlock];
    if (meeting.arrived == 0) meeting.needed = arrival->inputs.threads;
    meeting.arrived += kWarpSize;
    meeting.votes += warp.barrierVotes();
    meeting.voters += laneCount(warp.alive());
    if (arrival->waits) {
      meeting.waiters.push_back(&warp);
    } else {
      warp.leaveBarrier(0, 0);
    }

    if (meeting.arrived < meeting.needed) continue;
    for (WarpRunner* waiter : meeting.waiters) waiter->leaveBarrier(meeting.votes, meeting.voters);
    meeting = {};
  }
  return changed;
}

}  // namespace warpwalk::cpu
