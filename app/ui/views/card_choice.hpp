#pragma once

#include "ui/state/explorer.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

inline constexpr float kCardChoiceWidth = 160;

/// Draws the menu of the cards that occupancy and estimates can be for.
void drawCardChoice(const Frame& frame, Explorer& explorer, Rect rect);

}  // namespace warpwalk::ui
