#pragma once

#include <chrono>

#include <utility>
#include "replay/activity.hpp"
#include "ui/scene/palette.hpp"
#include "ui/scene/scene_layout.hpp"
#include "ui/state/highlight.hpp"
#include "ui/widgets/canvas.hpp"

// The parts of the picture. ScenePicture decides what they draw and where.
namespace warpwalk::ui {

/// Running a thread again for its caption takes time, so a frame does only so many.
struct TraceBudget {
  std::chrono::steady_clock::time_point until = std::chrono::steady_clock::now() + std::chrono::milliseconds(25);
  bool exceeded = false;

  bool allows(const replay::Replay& replay, ThreadId thread) {
    if (replay.hasTraceOf(thread)) return true;
    exceeded = exceeded || (!std::exchange(first, false) && std::chrono::steady_clock::now() > until);
    return !exceeded;
  }

  bool first = true;
};

struct Scene {
  const Canvas& canvas;
  const Walk& walk;
  const replay::Replay& replay;
  const SceneLayout& layout;
  const Highlight& highlight;
  const Palette& palette;
  const replay::Activities& activities;
  CellLooks& looks;
  TraceBudget& budget;
  Lens lens;
  Rect view;
  uint32_t step;
  uint32_t memoryStep;  ///< Lags while a written value is still on its way.
  float progress;
};

/// These two take boxes that are already on the screen.
void paintArray(const Scene& scene, const ArrayBox& box);
/// Labels come after the arrows, which pass behind them.
void paintArrayLabel(const Scene& scene, const ArrayBox& box);
/// Names the slices of something three-dimensional, where there is room above them.
void paintSliceLabels(const Scene& scene, const Lattice& lattice, uint32_t skipped, const char* form);
void paintTotal(const Scene& scene, Rect rect);
void paintLegend(const Canvas& canvas, Rect rect, const Palette& palette, bool reads, bool outOfBounds);
void paintBlocks(const Scene& scene);
void paintBlockLabels(const Scene& scene);
void paintArrows(const Scene& scene);
/// A curve between the facing sides of two boxes.
std::array<Point, 4> curveBetween(Rect from, Rect to);

/// Marks the threads and the cell of the finding that is shown, if one is.
void paintFinding(const Scene& scene);
/// What that marks, in the layout; nothing if it is about the whole picture.
std::optional<Rect> extentOfFinding(const Walk& walk, const SceneLayout& layout);
Colour alarmOf(const Theme& theme, const Finding& finding);
Colour colourOfParty(const Theme& theme, const Finding& finding, const ThreadGroup& party);

}  // namespace warpwalk::ui
