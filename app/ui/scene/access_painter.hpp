#pragma once

#include "replay/access_picture.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// Draws one memory request of the latest thread's warp: its lanes above, and the sectors or banks that serve them
/// below. It takes its space from the top of `room`, and exceeds `height` only to stay readable.
void drawAccess(const Canvas& canvas, Walk& walk, const replay::AccessPicture& picture, float height, Rect& room);
/// Draws a key to the colours that these requests use.
void paintAccessLegend(const Canvas& canvas, std::span<const replay::AccessPicture> pictures, Rect row);

}  // namespace warpwalk::ui
