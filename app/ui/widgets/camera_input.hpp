#pragma once

#include "ui/views/frame.hpp"
#include "ui/widgets/camera.hpp"

namespace warpwalk::ui {

struct PicturePointer {
  std::optional<Point> place;  ///< Nothing while it is elsewhere, or dragging.
  bool clicked = false;        ///< Without a drag.
};

/// Lets the wheel zoom the camera and a drag pan it, and moves it on.
PicturePointer steer(Frame& frame, Camera& camera);

}  // namespace warpwalk::ui
