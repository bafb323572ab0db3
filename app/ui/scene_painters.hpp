#pragma once

#include "ui/canvas.hpp"
#include "ui/cell_looks.hpp"
#include "ui/highlight.hpp"

// The parts of the picture. SceneView decides what they draw and where.
namespace warpwalk::ui {

struct Scene {
  const Canvas& canvas;
  const replay::Replay& replay;
  const SceneLayout& layout;
  const Highlight& highlight;
  Point origin;
  uint32_t step;
  float progress;
};

/// `step` is the one whose memory is shown, which lags while a written value is still on its way.
void paintArray(const Scene& scene, const ArrayBox& box, const std::vector<CellLook>& looks, uint32_t step);
void paintTotal(const Scene& scene, Rect rect);
void paintLegend(const Canvas& canvas, Rect rect, bool reads, bool outOfBounds);
void paintBlock(const Scene& scene, const BlockBox& box);
void paintArrows(const Scene& scene);
/// Labels come after the arrows, which pass behind them.
void paintArrayLabel(const Scene& scene, const ArrayBox& box);
void paintBlockLabel(const Scene& scene, const BlockBox& box);

}  // namespace warpwalk::ui
