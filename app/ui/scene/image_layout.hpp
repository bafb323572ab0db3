#pragma once

#include "ui/scene/scene_layout.hpp"

namespace warpwalk::ui {

/// The side of a pixel in a magnifier, which has room for three lines of numbers.
inline constexpr float kMagnifiedPixel = 54;

/// Adds the boxes of some images to a layout, as large as fits in `room`, each with a magnifier below it if there is
/// room for one. With `showsResults`, an image has a row of ghosts where threads go out of its bounds.
void addImages(SceneLayout& layout, const replay::Replay& replay, const replay::Images& images, Rect room,
               bool showsResults);

}  // namespace warpwalk::ui
