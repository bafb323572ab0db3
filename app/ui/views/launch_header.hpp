#pragma once

#include "ui/views/frame.hpp"

// The lines above a view. Each function takes what it needs, which may be nothing, from the top of `room`.
namespace warpwalk::ui {

/// Lets the user go to the recording's other launches, and says where a whole program made this one.
void drawLaunchChoice(Frame& frame, Rect& room);
/// Writes the launch as code, with a summary in words.
void paintLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room);
/// Writes the launch in a single line, for a presentation.
void paintShortLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room);
/// Warns if the picture is not of the code in the editor.
void paintStaleness(const Frame& frame, Rect& room);

}  // namespace warpwalk::ui
