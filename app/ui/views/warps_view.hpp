#pragma once

#include "replay/lane_states.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// One block's lanes against its steps. The selected thread's warp is wide, and the others share what is left.
class WarpsView {
 public:
  void draw(Frame& frame, Rect room);

 private:
  struct Strip {
    float x = 0;
    float lanePitch = 0;
  };

  void prepare(const Frame& frame, Rect lanes);
  void drawBlock(Frame& frame, Rect rect) const;
  void drawHeads(Frame& frame, Rect rect) const;
  void drawRow(Frame& frame, uint32_t step, Rect rect) const;
  void drawShuffles(const Frame& frame, uint32_t step, uint32_t warp, Rect rect) const;

  std::optional<replay::LaneStates> states_;
  std::pair<uint64_t, uint32_t> statesFor_;  ///< The version and the block.
  std::vector<float> rowTops_;               ///< And the bottom of the last.
  std::vector<Strip> strips_;                ///< By warp.
  std::pair<uint64_t, uint32_t> followed_;   ///< The version and the step that it last scrolled to.
};

}  // namespace warpwalk::ui
