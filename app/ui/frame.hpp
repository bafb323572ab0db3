#pragma once

#include "ui/canvas.hpp"
#include "ui/dialogs.hpp"
#include "ui/fields.hpp"
#include "ui/guide.hpp"
#include "ui/highlight.hpp"
#include "ui/session.hpp"

namespace warpwalk::ui {

/// What the panels share during one frame. Each draws into the rectangle that MainWindow gives it.
struct Frame {
  const Canvas& canvas;
  Fields& fields;
  Dialogs& dialogs;
  Session& session;
  Walk& walk;
  Guide& guide;
  const Highlight& highlight;  ///< From the previous frame's hover, or else the selection.
  bool hovering = false;       ///< Whether `highlight` comes from a hover.
  float seconds = 0;
  Hover hover;             ///< Set by the panel under the pointer.
  bool unsettled = false;  ///< Set by a panel that needs another frame.
};

}  // namespace warpwalk::ui
