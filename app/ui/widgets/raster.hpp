#pragma once

#include <memory>
#include <vector>

#include "ui/widgets/theme.hpp"

// shaders/raster.frag reads these structures, and does on the GPU what `colourOfSquare` does here.
namespace warpwalk::ui {

/// What one square of a Raster shows from one moment on. It is one texel of a texture.
struct SquareState {
  static constexpr uint32_t kCoverage = 0xff;    ///< These bits say how much of the square has values, from 0 to 255.
  static constexpr uint32_t kAccessed = 1 << 8;  ///< The state began with an access, so it can be a fresh one.
  static constexpr uint32_t kMistake = 1 << 9;   ///< The access read a cell that has no value.
  static constexpr uint32_t kWrong = 1 << 10;    ///< The square has a wrong result.
  static constexpr uint32_t kAbsent = 1 << 11;   ///< The square has no cell, so nothing is drawn.

  uint32_t moment = 0;
  uint32_t value = 0;  ///< The bits of a float, or for Shading::Colours, a Colour.
  Colour mark = 0;     ///< The colour of the latest access, or 0 before the first.
  uint32_t flags = 0;
};

/// A grid of squares, each with its whole history. It never changes, so a surface can keep it in textures, and showing
/// another moment costs the CPU nothing.
struct Raster {
  uint32_t columns = 0;
  uint32_t rows = 0;
  /// For each square, row by row, the index of its first state. One more entry ends the last square.
  std::vector<uint32_t> starts;
  /// Each square's states, by moment. Its first is of moment 0.
  std::vector<SquareState> states;
};

/// The numbers are those in shaders/raster.frag.
enum class Shading : uint8_t {
  Marks = 0,      ///< The colour of the latest access.
  ColourMap = 1,  ///< The value's place on a scale.
  Colours = 2,    ///< The value is a colour. Chequers show through it where it is translucent.
};

/// The colours at equal distances along a scale, from its low end.
using ColourStops = std::array<Colour, 5>;

/// Which moment of a Raster is shown, and in which colours.
struct RasterStyle {
  Shading shading = Shading::Marks;
  uint32_t moment = 0;
  uint32_t freshFrom = 0;  ///< Accesses from this moment on stand out.

  ColourStops stops{};
  float lowest = 0;   ///< The value at the low end of the scale.
  float highest = 1;  ///< The value at its high end.

  float earlierTint = 1;  ///< For Shading::Marks, how much of its colour an access keeps once it is not fresh.
  float freshTint = 0;    ///< For the other shadings, how much a fresh access colours a value.
  bool marksWrong = false;

  Colour backdrop = 0;    ///< What an earlier access fades into.
  Colour untouched = 0;   ///< For Shading::Marks, a square that has values and no access.
  Colour unset = 0;       ///< A square that has no values. It may be transparent.
  Colour notANumber = 0;  ///< A value that is not finite.
  Colour bad = 0;

  bool operator==(const RasterStyle&) const = default;
};

/// Returns the colour at a position from 0 to 1 along a scale.
Colour colourAlong(const ColourStops& stops, float position);

/// Returns the colour of one square, which may be translucent.
Colour colourOfSquare(const Raster& raster, uint32_t column, uint32_t row, const RasterStyle& style);

}  // namespace warpwalk::ui
