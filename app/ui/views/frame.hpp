#pragma once

#include "ui/state/guide.hpp"
#include "ui/state/highlight.hpp"
#include "ui/state/session.hpp"
#include "ui/widgets/camera_input.hpp"
#include "ui/widgets/canvas.hpp"
#include "ui/widgets/fields.hpp"

namespace warpwalk::ui {

/// What the views and panels share during one frame. Each draws into the rectangle that MainWindow gives it.
struct Frame {
  const Canvas& canvas;
  Fields& fields;
  Session& session;
  Walk& walk;
  Guide& guide;
  const Highlight& highlight;  ///< From the previous frame's hover, or else the selection.
  bool hovering = false;       ///< Whether `highlight` comes from a hover.
  float seconds = 0;
  bool presenting = false;  ///< The views then leave out their own controls.
  bool inPage = false;      ///< The picture goes into a page, where a menu would do nothing.
  Hover hover;              ///< Set by the panel under the pointer.
  bool unsettled = false;   ///< Set by a panel that needs another frame.

  /// Lets the mouse steer a picture's camera, and moves the camera on by this frame's time.
  PicturePointer steerCamera(Camera& camera, int instance = 0) {
    constexpr float kSecondsToArrive = 10;
    const PicturePointer pointer = steer(canvas, camera, instance);
    camera.advance(walk.playback.animates ? seconds : kSecondsToArrive);
    unsettled = unsettled || camera.moving();
    return pointer;
  }

  /// For drawing another run, with which nothing else in the window is linked.
  [[nodiscard]] Frame about(Walk& other) const {
    static const Highlight kNothing;
    return {canvas, fields, session, other, guide, kNothing, false, seconds, presenting};
  }
};

}  // namespace warpwalk::ui
