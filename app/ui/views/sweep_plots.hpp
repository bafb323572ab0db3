#pragma once

#include "protocol/sweep.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// A bar for each point of a sweep that has a value.
struct Plot {
  struct Bar {
    double value = 0;
    std::string text;
    double low = 0;  ///< The spread, if it was measured.
    double high = 0;
  };

  std::string title;
  std::string help;
  Colour colour = 0;
  double full = 0;  ///< The value that fills its width.
  std::vector<std::optional<Bar>> bars;
};

/// `ladder` is null unless the points are its rungs.
std::vector<Plot> plotsOf(const protocol::Sweep& sweep, const lesson::Ladder* ladder, const Theme& theme);
void paintBar(const Canvas& canvas, const Plot& plot, const Plot::Bar& bar, bool correct, Rect cell);

}  // namespace warpwalk::ui
