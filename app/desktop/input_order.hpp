#pragma once

namespace warpwalk::ui {

/// Begins ImGui's frame with the input up to the second press, and leaves the rest for later frames.
///
/// A frame sees only the state that its input ends in. Taken together, a quick Ctrl+O would lose its Ctrl, and a letter
/// and an Enter their order.
void beginFrameWithOnePress();

}  // namespace warpwalk::ui
