#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Banks and sectors: the requests of the latest thread's warp, in the step or else the latest that has any. Before
/// and after the launch, its costliest.
class MemoryView {
 public:
  void draw(Frame& frame, Rect room);

 private:
  [[nodiscard]] uint32_t shownStep(const Walk& walk) const;
  void drawControls(Frame& frame, Rect row) const;

  std::vector<uint32_t> steps_;  ///< In which the warp makes requests.
  uint32_t costliest_ = 0;
  std::pair<uint64_t, ThreadId> stepsFor_;  ///< The version and the thread.
};

}  // namespace warpwalk::ui
