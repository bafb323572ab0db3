#pragma once

#include "ui/views/frame.hpp"

// The column of numbers beside the source.
namespace warpwalk::ui {

void drawGutterChoice(Frame& frame, Rect rect);
/// The line's count over the whole launch, tinted by its share of the largest.
void drawLineCost(const Frame& frame, SourceLine line, Rect rect);

/// "32 requests, 128 sectors and 25 active lanes": what is not 0.
std::string costText(const Cost& cost);

}  // namespace warpwalk::ui
