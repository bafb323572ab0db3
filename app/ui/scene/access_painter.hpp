#pragma once

#include "replay/access_picture.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// One request of the latest thread's warp, from the top of `room`. It keeps within `height` as far as it can be read.
void drawAccess(const Canvas& canvas, Walk& walk, const replay::AccessPicture& picture, float height, Rect& room);
void paintAccessLegend(const Canvas& canvas, std::span<const replay::AccessPicture> pictures, Rect row);

}  // namespace warpwalk::ui
