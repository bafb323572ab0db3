#pragma once

#include "ui/program_view.hpp"
#include "ui/scene_view.hpp"
#include "ui/tree_view.hpp"
#include "ui/warps_view.hpp"

namespace warpwalk::ui {

/// The middle of the window: the tabs, the launch, and the view that is chosen.
class Stage {
 public:
  void draw(Frame& frame, Rect rect);
  /// Null for a view that does not zoom.
  Camera* cameraOf(View view) {
    return view == View::Threads ? &scene_.camera : view == View::Tree ? &tree_.camera : nullptr;
  }

 private:
  void drawTabs(Frame& frame, Rect row);
  void drawProgram(Frame& frame, Rect rect);
  void drawFit(Frame& frame, Rect row);

  ProgramView program_;
  SceneView scene_;
  TreeView tree_;
  WarpsView warps_;
  uint32_t visits_ = 0;
};

}  // namespace warpwalk::ui
