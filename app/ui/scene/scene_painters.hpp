#pragma once

#include <chrono>

#include "replay/activity.hpp"
#include "ui/scene/array_rasters.hpp"
#include "ui/scene/scene_layout.hpp"
#include "ui/state/highlight.hpp"
#include "ui/widgets/canvas.hpp"

// These functions draw the parts of the threads' picture. ScenePicture decides what they draw and where.

namespace warpwalk::ui {

/// A written value shows in its cell when its arrow has come this far.
inline constexpr float kArrival = 0.85F;

/// Limits the time that one frame spends on threads' captions. Each needs its thread to be run again, unless the replay
/// has kept that thread's trace.
struct TraceBudget {
  std::chrono::steady_clock::time_point until = std::chrono::steady_clock::now() + std::chrono::milliseconds(25);
  bool exceeded = false;  ///< Some captions were left out, so another frame is needed.
  bool tracedAny = false;

  /// Whether this frame may ask for the thread's trace. It may always ask for one, so that even slow frames make
  /// progress.
  bool allows(const replay::Replay& replay, ThreadId thread) { return replay.hasTraceOf(thread) || allowsAnother(); }
  /// Whether this frame may run one more thread again.
  bool allowsAnother() {
    if (tracedAny && !exceeded) exceeded = std::chrono::steady_clock::now() > until;
    tracedAny = true;
    return !exceeded;
  }
};

/// Everything that the painters need for one frame.
struct Scene {
  const Canvas& canvas;
  const Walk& walk;
  const replay::Replay& replay;
  const SceneLayout& layout;
  const Highlight& highlight;
  const Palette& palette;
  const replay::Activities& activities;
  CellLooks& looks;
  ArrayRasters& rasters;
  TraceBudget& budget;
  Lens lens;  ///< Takes the layout to the screen.
  Rect view;  ///< The part of the screen that the picture has.
  uint32_t step;
  uint32_t memoryStep;  ///< The step whose values the cells show. It lags while a written value is on its way.
  float progress;       ///< How far the step's animation has come, from 0 to 1.
};

/// Returns the step whose values the cells show. While a written value is still travelling, that is the step before.
inline uint32_t memoryStepOf(const Walk& walk) {
  const Site* site = walk.replay()->siteOf(walk.step());
  const bool writes = site != nullptr && site->isAccess() && site->kind != SiteKind::Load;
  return walk.step() - (writes && walk.playback.progress() < kArrival ? 1 : 0);
}

/// Returns the radius of the corners of a thread's tile.
inline float tileRounding(Rect tile) { return std::min(tile.height / 9, 7.0F); }

/// Draws one cell's box in its colour, or plain if it has none. Returns the colour for text on it.
Colour paintCellBox(const Canvas& canvas, Rect rect, const CellLook& look, std::optional<Colour> colour, bool bright);
/// Draws a value with as many digits as fit, or a question mark if there is no value.
void paintCellValue(const Canvas& canvas, Rect rect, const std::optional<Value>& value, TextStyle style);
/// Draws an array's cells. `box` must already be in the screen's coordinates.
void paintArray(const Scene& scene, const ArrayBox& box);
/// Draws an image's pixels for `paintArray`, with their numbers if they are large enough.
void paintImage(const Scene& scene, const ArrayBox& box, RasterStyle style);
/// Draws the pixels around the highlighted one, and marks in the image where they are.
void paintMagnifier(const Scene& scene, const Magnifier& magnifier);
/// Draws an array's title and note. Call it after `paintArrows`, so that arrows pass behind the label. `box` must
/// already be in the screen's coordinates.
void paintArrayLabel(const Scene& scene, const ArrayBox& box);
/// Numbers the slices of something three-dimensional, where there is room above them. The first `skipped` slices come
/// before number 0, and `form` is a format string for the number.
void paintSliceLabels(const Scene& scene, const Lattice& lattice, uint32_t skipped, const char* form);
/// Draws how a buffer's partial results combine into the total, and what the serial version gives. The recording must
/// have a total.
void paintTotal(const Scene& scene, Rect rect);
/// Draws the key to the cells' colours. `reads` and `outOfBounds` say whether to explain those kinds of access.
void paintLegend(const Canvas& canvas, Rect rect, const Palette& palette, bool reads, bool outOfBounds);

/// Draws the blocks that are in view, with their threads, barriers and shared arrays.
void paintBlocks(const Scene& scene);
/// Draws the labels of the blocks and their shared arrays. Call it after `paintArrows`.
void paintBlockLabels(const Scene& scene);

/// Draws an arrow for each thread that accesses memory in this step, in the direction in which the value moves.
void paintArrows(const Scene& scene);
/// Returns the control points of a Bézier curve between the facing sides of two boxes.
std::array<Point, 4> curveBetween(Rect from, Rect to);

/// Marks the threads and the cell of the finding that is shown, if one is.
void paintFinding(const Scene& scene);
/// Returns the bounds, in the layout, of what `paintFinding` marks, or nothing if the finding is about the whole
/// picture. A finding must be shown.
std::optional<Rect> extentOfFinding(const Walk& walk, const SceneLayout& layout);
/// Returns the colour of errors, of warnings or of notes, whichever the finding is.
Colour severityColour(const Theme& theme, const Finding& finding);
/// Returns the colour of one of a finding's groups of threads: the alarm's if it is at fault, and otherwise its
/// block's.
Colour colourOfThreadGroup(const Theme& theme, const Finding& finding, const ThreadGroup& party);

}  // namespace warpwalk::ui
