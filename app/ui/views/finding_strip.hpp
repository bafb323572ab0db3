#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Draws a close-up of the finding that is shown, and takes its height from the top of `room`.
void drawFindingStrip(Frame& frame, Rect& room);

}  // namespace warpwalk::ui
