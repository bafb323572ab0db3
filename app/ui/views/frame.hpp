#pragma once

#include "ui/state/highlight.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/camera_input.hpp"
#include "ui/widgets/canvas.hpp"
#include "ui/widgets/fields.hpp"

namespace warpwalk::ui {

/// What the views and panels share during one frame. Each draws into the rectangle that MainWindow gives it.
struct Frame {
  const Canvas& canvas;
  Fields& fields;
  Walk& walk;                  ///< The run that is being drawn.
  const Highlight& highlight;  ///< It comes from the previous frame's hover, or else from the selection.
  bool hovering = false;       ///< Whether `highlight` comes from a hover.
  float seconds = 0;           ///< The time since the previous frame.
  bool presenting = false;     ///< In a presentation, the views leave out their own controls.
  bool withoutMenus = false;   ///< The picture goes into a file by itself.
  Hover hover;                 ///< The panel under the pointer sets this.
  bool unsettled = false;      ///< A panel sets this if it needs another frame.

  /// Lets the mouse steer a picture's camera, and moves the camera on by this frame's time.
  PicturePointer steerCamera(Camera& camera, int instance = 0) {
    constexpr float kSecondsToArrive = 10;
    const PicturePointer pointer = handleCameraInput(canvas, camera, instance);
    camera.advance(walk.playback.animates ? seconds : kSecondsToArrive);
    unsettled = unsettled || camera.moving();
    return pointer;
  }

  /// Returns a frame for drawing another run, with which nothing else in the window is linked.
  [[nodiscard]] Frame about(Walk& other) const {
    static const Highlight kNothing;  // NOLINT(bugprone-dynamic-static-initializers): a page has only one thread
    return {canvas, fields, other, kNothing, false, seconds, presenting};
  }
};

}  // namespace warpwalk::ui
