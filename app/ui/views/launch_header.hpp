#pragma once

#include "ui/state/running/run_control.hpp"
#include "ui/state/shrinker.hpp"
#include "ui/views/frame.hpp"

// The lines above a view. Each function takes what it needs, which may be nothing, from the top of `room`.
namespace warpwalk::ui {

/// Lets the user go to the recording's other launches, if it has any.
void drawLaunchChoice(Frame& frame, Rect& room);
/// Says where a whole program made this launch, and lets the user go to its other launches and repeats.
void drawHostedLaunchChoice(Frame& frame, const Target& target, RunControl& runs, Rect& room);
/// Offers to make the launch small, or to go back. It takes its width from the right of `row`.
void drawSmallButton(Frame& frame, Shrinker& shrinker, const Target& target, Rect& row);
/// Writes the launch as code, with a summary and its formulas in words.
void paintLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room);
/// Writes the launch in a single line, for a presentation.
void paintShortLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room);
/// Says how the run differs from the source: that it is a small stand-in, and which constants have other values.
void paintDepartures(const Canvas& canvas, const Recording& recording, const Shrinker& shrinker, Rect& room);
/// Warns if the picture is not of the code in the editor.
void paintStaleness(const Canvas& canvas, const Recording& recording, const RunControl& runs, Rect& room);

}  // namespace warpwalk::ui
