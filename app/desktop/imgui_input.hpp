#pragma once

#include "ui/widgets/input.hpp"

namespace warpwalk::ui {

/// Begins ImGui's frame with the input up to the second press, and leaves the rest for later frames.
///
/// A frame sees only the state that its input ends in. Taken together, a quick Ctrl+O would lose its Ctrl, and a letter
/// and an Enter their order.
void beginFrameWithOnePress();
/// Forgets the queued input, and lets go of all keys and the mouse.
void discardInput();
/// Returns what ImGui knows of the mouse and the keys in the frame that has begun.
Input inputOfFrame();

}  // namespace warpwalk::ui
