#pragma once

#include "ui/closeup/sheet.hpp"

namespace warpwalk::ui {

/// The width of the names to the left of strips.
inline constexpr float kStripLabelWidth = 126;
/// The height of the name above a matrix.
inline constexpr float kMatrixLabelHeight = 24;
/// The room below a strip of threads for what each of them does.
inline constexpr float kThreadCaptionHeight = 36;
/// The room that dots take in a matrix, in cells.
inline constexpr float kDotsInMatrix = 0.6F;
/// The least and the greatest distance between the rows of a matrix.
inline constexpr float kLeastRowPitch = 30;
inline constexpr float kMostRowPitch = 46;

/// Gives each sheet its place and its room, on shelves from top to bottom in the sheets' order, so that as much can be
/// read as possible. With `packsStrips`, strips are as dense as their values allow, and leave out indices for that.
/// Returns whether every sheet has room for a few cells.
bool placeSheets(std::span<Sheet> sheets, Rect room, bool packsStrips);

/// Divides a length among claims. No claim gets more than it asks for, and those that are cut all get the same.
std::vector<float> shareOut(const std::vector<float>& claims, float length);

}  // namespace warpwalk::ui
