#include "replay/lane_states.hpp"

#include <algorithm>

namespace warpwalk::replay {

LaneStates::LaneStates(const Replay& replay, uint32_t block) : replay_(replay), block_(block) {
  for (uint32_t warp = 0; warp < replay.launch().warpsPerBlock(); ++warp) {
    const std::vector<Piece>& pieces = pieces_.emplace_back(replay.timeline().piecesOfWarp(block, warp));
    auto& barriers = barriers_.emplace_back(pieces.size() + 1);
    LaneMask& skipping = endSkipping_.emplace_back();
    const auto after = [&](LaneMask waiting, const Piece& piece) {
      return replay.siteOf(piece.step)->kind == SiteKind::Barrier ? waiting | piece.lanes : waiting & ~piece.lanes;
    };
    for (size_t i = pieces.size(); i-- > 0;) barriers[i].first = after(barriers[i + 1].first, pieces[i]);
    for (size_t i = 0; i < pieces.size(); ++i) {
      const Event& event = replay.eventOf(pieces[i]);
      const Site& site = replay.program().sites[event.site];
      barriers[i + 1].second = after(barriers[i].second, pieces[i]);
      skipping &= ~pieces[i].lanes;
      if (site.kind == SiteKind::Branch) {
        skipping |= pieces[i].lanes & (site.trueWhenTaken ? ~event.flagged : event.flagged);
      }
      steps_.push_back(pieces[i].step);
    }
  }
  std::ranges::sort(steps_);
  steps_.erase(std::ranges::unique(steps_).begin(), steps_.end());
}

std::array<LaneState, kWarpSize> LaneStates::at(uint32_t warp, uint32_t step) const {
  const std::vector<Piece>& pieces = pieces_[warp];
  const auto now = std::ranges::equal_range(pieces, step, {}, &Piece::step);
  LaneMask active = 0;
  for (const Piece& piece : now) active |= piece.lanes;
  const auto [beforeBarrier, afterBarrier] = barriers_[warp][now.begin() - pieces.begin()];
  const bool barrier = replay_.siteOf(step)->kind == SiteKind::Barrier;
  const bool ranToEnd = replay_.record().end == RunEnd::Finished && !replay_.record().truncated;
  const auto& finalSteps = replay_.timeline().finalStepsOf(block_, warp);

  std::array<LaneState, kWarpSize> states{};
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const bool ended = ranToEnd && finalSteps[lane] < step;
    // A lane that returns is gone, whereas one that skips the kernel's last `if` sits it out.
    const bool sitsOut = active != 0 && (!ended || hasLane(endSkipping_[warp], lane));
    states[lane] = !hasLane(replay_.launch().lanesOf(warp), lane) ? LaneState::Absent
                   : hasLane(active, lane)                        ? (barrier ? LaneState::AtBarrier : LaneState::Active)
                   : ended && !sitsOut                            ? LaneState::Finished
                   : hasLane(afterBarrier, lane)                  ? LaneState::AtBarrier
                   : sitsOut                                      ? LaneState::Masked
                   : hasLane(beforeBarrier, lane)                 ? LaneState::AtBarrier
                                                                  : LaneState::Elsewhere;
  }
  return states;
}

}  // namespace warpwalk::replay
