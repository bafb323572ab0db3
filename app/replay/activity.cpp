#include "replay/activity.hpp"

namespace warpwalk::replay {
namespace {

/// Returns the activity of a lane that takes part in the event.
Activity activityIn(const Replay& replay, const Event& event, uint32_t lane) {
  const Site& site = replay.program().sites[event.site];
  if (site.kind == SiteKind::Branch && !conditionHolds(replay, event, lane)) return Activity::FailingTest;
  const bool isBadAccess = site.isAccess() && hasLane(event.flagged, lane);
  return site.endsThread() || isBadAccess ? Activity::Faulting : Activity::Acting;
}

/// Returns the activity of a thread that has no part in `step`, and whose last part is in `finalStep`.
Activity idleActivity(const Replay& replay, uint32_t finalStep, uint32_t step) {
  // Where the log was cut short, a thread's last event in it need not be its end.
  const bool endIsKnown =
      replay.record().end == RunEnd::Finished && (!replay.record().truncated || step == replay.timeline().lastStep());
  return endIsKnown && finalStep < step ? Activity::Finished : Activity::Waiting;
}

}  // namespace

bool conditionHolds(const Replay& replay, const Event& event, uint32_t lane) {
  return hasLane(event.flagged, lane) == replay.program().sites[event.site].trueWhenTaken;
}

Activity activityOf(const Replay& replay, ThreadId thread, uint32_t step) {
  const Piece* piece = replay.timeline().latestPiece(thread, step);
  if (piece == nullptr || piece->step != step) {
    return idleActivity(replay, replay.timeline().finalStepOf(thread), step);
  }

  // A good access does not hide a bad one in the same statement.
  const uint32_t lane = thread.thread % kWarpSize;
  for (const Piece& earlier : replay.timeline().piecesOfWarpAt(thread, step)) {
    if (hasLane(earlier.lanes, lane) && activityIn(replay, replay.eventOf(earlier), lane) == Activity::Faulting) {
      return Activity::Faulting;
    }
  }
  return activityIn(replay, replay.eventOf(*piece), lane);
}

Activities::Activities(const Replay& replay, uint32_t step) : replay_(replay) {
  // Begin with every thread idle.
  const Launch& launch = replay.launch();
  for (const uint32_t block : replay.record().keptBlocks) {
    for (uint32_t warp = 0; warp < launch.warpsPerBlock(); ++warp) {
      const auto& finalSteps = replay.timeline().finalStepsOf(block, warp);
      for (const uint32_t lane : Lanes{launch.lanesOf(warp)}) {
        all_.push_back(idleActivity(replay, finalSteps[lane], step));
      }
    }
  }

  // Then mark those that take part in the step.
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    const Event& event = replay.eventOf(piece);
    const std::span<const Activity> block = ofBlock(event.block);
    if (block.empty()) continue;
    for (const uint32_t lane : Lanes{piece.lanes}) {
      Activity& activity = all_[block.data() - all_.data() + event.threadOf(lane).thread];
      if (activity != Activity::Faulting) activity = activityIn(replay, event, lane);
    }
  }
}

std::span<const Activity> Activities::ofBlock(uint32_t block) const {
  const std::vector<uint32_t>& kept = replay_.record().keptBlocks;
  const auto found = std::ranges::lower_bound(kept, block);
  if (found == kept.end() || *found != block) return {};
  const size_t threads = replay_.launch().threadsPerBlock();
  return std::span(all_).subspan((found - kept.begin()) * threads, threads);
}

}  // namespace warpwalk::replay
