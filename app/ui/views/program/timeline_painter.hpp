#pragma once

#include "ui/timeline/timeline_chart.hpp"
#include "ui/timeline/timeline_marks.hpp"
#include "ui/widgets/canvas.hpp"

// Draws a timeline's chart. It takes no input.
namespace warpwalk::ui {

/// Where a chart is on the canvas.
struct TimelineGeometry {
  Rect names;        ///< The column of the rows' names.
  Rect plot;         ///< The part to its right, which scrolls sideways.
  float origin = 0;  ///< The x of the layout's 0.
  float stretch = 1;
  float textScale = 1;         ///< The boxes' words grow if the boxes have grown both ways.
  std::vector<Rect> laneRows;  ///< Each is as wide as the plot, and as high as a box.
  float laneGap = 0;
  Rect linkRow;  ///< The room between two lanes for the words about an unordered pair.
  Rect bufferHeading;
  std::vector<Rect> bufferRows;

  [[nodiscard]] float xOf(float place) const { return origin + place * stretch; }
  [[nodiscard]] Rect across(Rect row, float left, float right) const {
    return {xOf(left), row.y, (right - left) * stretch, row.height};
  }
  /// Returns the part of the column of names that is beside a row.
  [[nodiscard]] Rect nameOf(Rect row) const { return {names.x, row.y, names.width, row.height}; }
};

/// All that one frame's picture of a timeline is made from.
struct TimelineScene {
  const Canvas& canvas;
  const ProgramTimeline& timeline;
  const WorkOrder& order;
  const TimelineMarks& marks;
  const TimelineChart& chart;
  const TimelineGeometry& geometry;
  const Finding* linked = nullptr;  ///< The finding whose unordered pair the chart was laid out for.
  const Finding* shown = nullptr;   ///< The finding that the user has picked.
  uint32_t focus = kNone;           ///< The box that is pointed at or selected.

  /// Returns a rectangle for each run of neighbouring rows that a box is in.
  [[nodiscard]] std::vector<Rect> rectsOf(const TimelineBox& box) const;
  /// Returns the box in the host's row that waits for this one. The box must have `hostWaitsFrom`.
  [[nodiscard]] Rect rectOfWait(const TimelineBox& box) const;
  [[nodiscard]] Rect rectOf(const DataSpan& span, size_t row) const;
};

/// Returns the width that a box needs for its label.
float widthOfBox(const Canvas& canvas, const ProgramTimeline& timeline, const TimelineBox& box);
/// Returns the width that the words beside an unordered pair's line need, with their gap.
float widthOfPairWords(const Canvas& canvas);
/// Returns the width of the column that names the chart's rows.
float widthOfNames(const Canvas& canvas, const ProgramTimeline& timeline);

void paintTimeline(const TimelineScene& scene);

}  // namespace warpwalk::ui
