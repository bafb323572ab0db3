#pragma once

#include "ui/views/frame.hpp"

// The column of numbers beside the source.
namespace warpwalk::ui {

/// Draws the menu that chooses what the column counts.
void drawGutterChoice(Frame& frame, Rect rect);
/// Draws the line's count over the whole launch, tinted by its share of the largest.
void drawLineCost(const Frame& frame, SourceLine line, Rect rect);

/// Lists the counts that are not 0, as in "32 requests, 128 sectors and 25 of 32 lanes active".
std::string costText(const Cost& cost);

}  // namespace warpwalk::ui
