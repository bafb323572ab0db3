#pragma once

#include "ui/views/frame.hpp"

// The choice between the whole launch, one block and one warp.
namespace warpwalk::ui {

/// Returns the distance at which a launch's values can be read: the whole launch if it is small, or else one block.
Distance distanceThatSuits(const replay::Replay& replay);

/// Draws a button for each distance at the right end of `row`, and takes their width. A launch that is no more than a
/// small block gets none.
void drawDistanceChoice(Frame& frame, Rect& row);
/// Z goes closer, and Shift+Z farther away.
void takeDistanceKeys(const Input& input, Walk& walk);
/// Goes one distance closer, or with -1 farther away, if there is one.
void changeDistance(Walk& walk, int closer);

}  // namespace warpwalk::ui
