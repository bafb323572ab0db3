#include "ui/widgets/raster.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpwalk::ui {
namespace {

Colour overChequers(Colour colour, uint32_t column, uint32_t row) {
  const Colour chequer = (column / 8 + row / 8) % 2 == 0 ? rgb(0xcccccc) : rgb(0x999999);
  return mix(chequer, colour | rgb(0), static_cast<float>(channelsOf(colour).alpha) / 255);
}

Colour colourOfNumber(float number, const RasterStyle& style) {
  if (!std::isfinite(number)) return style.notANumber;
  // Halves keep the differences finite.
  const float span = style.highest / 2 - style.lowest / 2;
  return colourAlong(style.stops, span > 0 ? (number / 2 - style.lowest / 2) / span : 0);
}

}  // namespace

Colour colourAlong(const ColourStops& stops, float position) {
  const float place = std::clamp(position, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(place), stops.size() - 2);
  return mix(stops[stop], stops[stop + 1], place - static_cast<float>(stop));
}

Colour colourOfSquare(const Raster& raster, uint32_t column, uint32_t row, const RasterStyle& style) {
  const uint32_t square = row * raster.columns + column;
  const SquareState* first = raster.states.data() + raster.starts[square];
  const SquareState* end = raster.states.data() + raster.starts[square + 1];
  const SquareState& state = *(std::ranges::upper_bound(first, end, style.moment, {}, &SquareState::moment) - 1);

  const auto has = [&](uint32_t flag) { return (state.flags & flag) != 0; };
  if (has(SquareState::kAbsent)) return 0;
  if (has(SquareState::kMistake) || (style.marksWrong && has(SquareState::kWrong))) return style.bad;
  const bool fresh = has(SquareState::kAccessed) && state.moment >= style.freshFrom;
  const uint32_t coverage = state.flags & SquareState::kCoverage;

  if (style.shading == Shading::Marks) {
    if (state.mark != 0) return mix(style.backdrop, state.mark, fresh ? 1 : style.earlierTint);
    return coverage != 0 ? style.untouched : style.unset;
  }

  Colour colour = style.shading == Shading::Colours ? overChequers(state.value, column, row)
                                                    : colourOfNumber(std::bit_cast<float>(state.value), style);
  if (fresh) colour = mix(colour, state.mark, style.freshTint);
  const Colour unset = channelsOf(style.unset).alpha == 0 ? faded(colour, 0) : style.unset;
  return mix(unset, colour, static_cast<float>(coverage) / 255);
}

}  // namespace warpwalk::ui
