#pragma once

#include "ui/views/scene_view.hpp"

namespace warpwalk::ui {

/// The pinned run and the current one, side by side above their costs.
class CompareView {
 public:
  void draw(Frame& frame, Rect controls, Rect room);

 private:
  SceneView pinned_{1};
  SceneView current_;
};

}  // namespace warpwalk::ui
