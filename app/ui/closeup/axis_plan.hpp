#pragma once

#include "ui/closeup/folded_axis.hpp"

namespace warpwalk::ui {

/// Divides a launch's steps into phases, during each of which one axis of an array can hold still. A phase lasts for as
/// long as all the indices that the shown threads touch in it fit into the room together.
class AxisPlan {
 public:
  /// An index that should be in view in a step.
  struct Demand {
    uint32_t step = 0;
    uint32_t rank = 0;  ///< Where a single step demands too much, the lowest ranks win.
    int64_t index = 0;
  };

  AxisPlan() = default;
  AxisPlan(std::vector<Demand> demands, AxisRoom room);

  /// Returns the indices that the phase of this step demands, the most important first.
  [[nodiscard]] std::vector<int64_t> wantedAt(uint32_t step) const;
  /// Whether some step demands more than fits.
  [[nodiscard]] bool overflows() const { return overflows_; }

 private:
  std::vector<Demand> demands_;      ///< In the order of their steps.
  std::vector<size_t> phaseStarts_;  ///< The index of each phase's first demand.
  bool overflows_ = false;
};

}  // namespace warpwalk::ui
