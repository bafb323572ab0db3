#pragma once

#include "ui/widgets/camera.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

struct PicturePointer {
  std::optional<Point> place;  ///< Empty while the mouse is elsewhere, or drags the picture.
  bool clicked = false;        ///< The button came up without a drag.
};

/// Lets the wheel zoom the camera and a drag pan it. `instance` tells apart pictures that stand side by side.
PicturePointer handleCameraInput(const Canvas& canvas, Camera& camera, int instance);

}  // namespace warpwalk::ui
