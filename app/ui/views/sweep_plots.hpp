#pragma once

#include "protocol/sweep.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// A bar for each point of a sweep that has a value.
struct Plot {
  struct Bar {
    double value = 0;
    std::string text;
    double low = 0;   ///< The lower quartile of a timing, and otherwise 0.
    double high = 0;  ///< The upper quartile of a timing, and otherwise 0.
  };

  std::string title;
  std::string help;
  Colour colour = 0;
  double full = 0;  ///< The value that fills its width.
  std::vector<std::optional<Bar>> bars;
};

/// Returns the table's columns. `ladder` is null unless the points are its rungs.
std::vector<Plot> plotsOf(const protocol::Sweep& sweep, const lesson::Ladder* ladder, const Theme& theme);
/// Paints a bar with its text. The bar of a launch that is not `correct` is grey.
void paintBar(const Canvas& canvas, const Plot& plot, const Plot::Bar& bar, bool correct, Rect cell);

}  // namespace warpwalk::ui
