#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Says why the latest run failed, and offers fields for the constants that the code lacks.
void drawErrorPanel(Frame& frame, Rect rect);

}  // namespace warpwalk::ui
