#pragma once

#include "ui/closeup/figure.hpp"

// These functions draw the parts of a close-up. A Figure decides what they draw and where.

namespace warpwalk::ui {

/// Draws a whole sheet, as its `shows` says.
void paintSheet(const CloseScene& scene, const Sheet& sheet);

void paintSheetLabel(const CloseScene& scene, const Sheet& sheet);
void paintColumnIndices(const CloseScene& scene, const Sheet& sheet);
void paintRowIndices(const CloseScene& scene, const Sheet& sheet);
/// Draws the dots for the rows and the columns that are left out.
void paintDots(const CloseScene& scene, const Sheet& sheet);

/// Draws a cell of an array, as it is in the step.
void paintArrayCell(const CloseScene& scene, const Sheet& sheet, int64_t cell, Rect rect);
/// Draws a value in the middle of its cell, as large as suits the cell.
void paintValueIn(const Canvas& canvas, Rect cell, const std::optional<Value>& value, Colour ink, bool bold = false);
/// Outlines a cell that is selected, highlighted or in the shown finding, and notes if the pointer is over it.
void markCell(const CloseScene& scene, const Array& array, CellId cell, Rect rect, const std::optional<Value>& value);
/// Draws a thread as a round tile within `rect`, and notes if the pointer is over it. Returns the tile.
Rect paintThread(const CloseScene& scene, uint32_t thread, Rect rect, replay::Activity activity);

/// Returns the control points of a Bézier curve that begins and ends vertically.
std::array<Point, 4> verticalCurve(Point from, Point to);
/// Draws an arrow for each access of a shown thread to a strip. The threads must be a strip too.
void paintStripArrows(const CloseScene& scene, std::span<const Sheet> sheets, const Sheet& threads);

/// Returns a thread's accesses in the latest step, up to `step`, in which it has made any.
std::span<const replay::Access> latestAccessesOf(const replay::BlockStudy& study, uint32_t thread, uint32_t step);
/// Draws a ring around each cell of a matrix that the featured thread has accessed last.
void ringFeaturedCells(const CloseScene& scene, const Sheet& sheet);

}  // namespace warpwalk::ui
