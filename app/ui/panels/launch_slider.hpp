#pragma once

#include "ui/state/launch_controls.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The width that a control needs in a row, with its label.
float widthOfControl(const Canvas& canvas, const LaunchControl& control);
/// Draws the control's label, its sliders and its value. A click on the value turns it into a text field.
void drawLaunchControl(Frame& frame, const Target& target, RunControl& runs, const LaunchControl& control, Rect rect);
/// Draws a row for each of the run's constants under a heading, from the top of `room`.
void drawConstants(Frame& frame, const Target& target, RunControl& runs, Rect& room);

}  // namespace warpwalk::ui
