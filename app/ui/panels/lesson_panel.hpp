#pragma once

#include "ui/panels/kernel_list.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The lesson's text and buttons, its tour or its prediction, or what was guessed about the user's own kernel.
class LessonPanel {
 public:
  /// Takes as much as it needs from the top of `room`.
  void draw(Frame& frame, Rect& room);

 private:
  void drawExercise(Frame& frame, Rect& room, const lesson::LaunchFile& file);

  KernelList kernels_;
  size_t hint_ = 0;  ///< From 1; 0 shows the task.
  uint64_t opening_ = 0;
  float height_ = 200;  ///< That its contents took in the frame before.
};

}  // namespace warpwalk::ui
