#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// What one lane of a warp does in one step.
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

  /// Returns the steps that the block takes part in, ascending.
  [[nodiscard]] const std::vector<uint32_t>& steps() const { return steps_; }
  /// Returns the state of each lane of a warp in one of those steps.
  [[nodiscard]] std::array<LaneState, kWarpSize> at(uint32_t warp, uint32_t step) const;

 private:
  /// The lanes of a warp that are next to a barrier, at a point between two of the warp's pieces.
  struct NearBarrier {
    LaneMask before = 0;  ///< Their next step is a barrier.
    LaneMask after = 0;   ///< Their latest step was a barrier.
  };

  struct Warp {
    std::vector<Piece> pieces;
    std::vector<NearBarrier> nearBarrier;  ///< One for the point before each piece, and one for the end.
    LaneMask failedLastTest = 0;           ///< The lanes whose last step is a test that they fail.
  };

  [[nodiscard]] Warp scanWarp(uint32_t index) const;

  const Replay& replay_;
  uint32_t block_;
  std::vector<uint32_t> steps_;
  std::vector<Warp> warps_;
};

}  // namespace warpwalk::replay
