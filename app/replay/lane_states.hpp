#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

enum class LaneState : uint8_t {
  Active,
  Masked,     ///< Its warp runs this step without it, because of a branch.
  Elsewhere,  ///< Its whole warp went another way, and is at no barrier yet.
  AtBarrier,
  Finished,
  Absent,  ///< The block has no thread for it.
};

/// What the lanes of one block do in each step that the block takes part in.
class LaneStates {
 public:
  LaneStates(const Replay& replay, uint32_t block);

  /// Ascending.
  [[nodiscard]] const std::vector<uint32_t>& steps() const { return steps_; }
  [[nodiscard]] std::array<LaneState, kWarpSize> at(uint32_t warp, uint32_t step) const;

 private:
  const Replay& replay_;
  uint32_t block_;
  std::vector<uint32_t> steps_;
  std::vector<std::vector<Piece>> pieces_;  ///< By warp.
  /// By warp and piece: the lanes whose next step, from that piece on, is a barrier, and those whose last one was.
  std::vector<std::vector<std::pair<LaneMask, LaneMask>>> barriers_;
  std::vector<LaneMask> endSkipping_;  ///< By warp: lanes whose last step is a test that they fail.
};

}  // namespace warpwalk::replay
