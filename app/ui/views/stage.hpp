#pragma once

#include "ui/views/compare_view.hpp"
#include "ui/views/executed_view.hpp"
#include "ui/views/memory_view.hpp"
#include "ui/views/program_view.hpp"
#include "ui/views/scene_view.hpp"
#include "ui/views/tree_view.hpp"
#include "ui/views/warps_view.hpp"

namespace warpwalk::ui {

/// The middle of the window: the tabs, the launch, and the view that is chosen.
class Stage {
 public:
  /// From the top of `room`, if there are any. They reach over the panels beside the stage.
  static void drawTabs(Frame& frame, Rect& room);
  void draw(Frame& frame, Rect rect);
  /// Null for a view that does not zoom.
  Camera* cameraOf(ViewKind view) {
    return view == ViewKind::Threads ? &scene_.camera : view == ViewKind::Tree ? &tree_.camera : nullptr;
  }
  bool isZoomed(ViewKind view) { return cameraOf(view) != nullptr && cameraOf(view)->zoom() > 1; }

 private:
  void drawView(Frame& frame, Rect controls, Rect room);
  void drawProgram(Frame& frame, Rect rect);
  void drawFit(Frame& frame, Rect& room);

  ProgramView program_;
  SceneView scene_;
  TreeView tree_;
  WarpsView warps_;
  MemoryView memory_;
  ExecutedView executed_;
  CompareView compare_;
  uint32_t visits_ = 0;
};

}  // namespace warpwalk::ui
