#pragma once

#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// An axis on which each power of ten is equally long.
struct LogAxis {
  /// Makes the shortest axis between powers of ten that has both values.
  static LogAxis spanning(double lowest, double highest);

  /// Returns where a value is, from 0 to 1.
  [[nodiscard]] float placeOf(double value) const;
  [[nodiscard]] std::vector<double> ticks() const;

  int firstPower = 0;
  int lastPower = 1;
};

/// Draws a faint line across a plot at a height from 0 to 1, with its label to the left of the plot.
void paintLevel(const Canvas& canvas, Rect plot, float height, std::string_view label);

/// The room that such labels need.
inline constexpr float kLevelLabelWidth = 64;

}  // namespace warpwalk::ui
