#include "ui/views/time/plot_axis.hpp"

#include <cmath>

namespace warpwalk::ui {

LogAxis LogAxis::spanning(double lowest, double highest) {
  const auto first = static_cast<int>(std::floor(std::log10(lowest)));
  return {first, std::max(static_cast<int>(std::ceil(std::log10(highest))), first + 1)};
}

float LogAxis::placeOf(double value) const {
  return static_cast<float>((std::log10(value) - firstPower) / (lastPower - firstPower));
}

std::vector<double> LogAxis::ticks() const {
  std::vector<double> values;
  for (int power = firstPower; power <= lastPower; ++power) values.push_back(std::pow(10.0, power));
  return values;
}

void paintLevel(const Canvas& canvas, Rect plot, float height, std::string_view label) {
  const float y = plot.bottom() - height * plot.height;
  canvas.line({plot.x, y}, {plot.right(), y}, canvas.theme.control);
  canvas.text({plot.x - kLevelLabelWidth, y - 8, kLevelLabelWidth - kItemGap, 16}, label,
              {Face::Plain, kLabelText, canvas.theme.faint, Align::Right});
}

}  // namespace warpwalk::ui
