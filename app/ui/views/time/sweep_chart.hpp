#pragma once

#include "protocol/advice.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// A sweep's times against what it varies: a line for one list, and a map for 2-D blocks or for two lists.
class SweepChart {
 public:
  /// Both must outlive the chart.
  SweepChart(const protocol::Sweep& sweep, const protocol::Advice& advice);

  /// Whether it has anything to show, now or once the times are there.
  [[nodiscard]] bool isUseful() const { return columns_.values.size() > 1 || rows_.values.size() > 1; }
  /// Returns the index of a point that was clicked.
  [[nodiscard]] std::optional<size_t> draw(const Canvas& canvas, Rect room) const;

 private:
  struct Axis {
    std::string title;
    std::vector<std::string> values;
    std::vector<size_t> placeOfPoint;  ///< For each point, an index into `values`.
  };

  /// Makes an axis of the points' texts. Numbers are put in order, and anything else stays as it was listed.
  static Axis axisOf(std::string title, const std::vector<std::string>& texts);

  [[nodiscard]] std::optional<size_t> drawLine(const Canvas& canvas, Rect room) const;
  [[nodiscard]] std::optional<size_t> drawMap(const Canvas& canvas, Rect room) const;
  /// Draws the columns' title and values below a plot, and returns the plot's room.
  [[nodiscard]] Rect paintColumns(const Canvas& canvas, Rect room) const;
  /// Makes a point's part of the chart clickable, and gives it its tooltip.
  [[nodiscard]] bool isClicked(const Canvas& canvas, size_t point, Rect rect) const;
  /// The time to plot for a point. One that goes wrong has none.
  [[nodiscard]] std::optional<double> timeOf(size_t point) const;
  [[nodiscard]] std::string textOfTime(double milliseconds) const;

  const protocol::Sweep& sweep_;
  const protocol::Advice& advice_;
  Axis columns_;
  Axis rows_;  ///< It has no values for a line.
};

}  // namespace warpwalk::ui
