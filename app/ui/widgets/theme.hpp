#pragma once

#include <array>
#include <cstdint>

namespace warpwalk::ui {

/// From the highest byte to the lowest: alpha, blue, green and red.
using Colour = uint32_t;

/// The parts of a Colour, each from 0 to 255.
struct Channels {
  uint32_t red, green, blue, alpha;
};

constexpr Channels channelsOf(Colour colour) {
  return {colour & 0xff, colour >> 8 & 0xff, colour >> 16 & 0xff, colour >> 24};
}

constexpr Colour rgb(uint32_t hex) { return 0xff000000 | (hex & 0xff) << 16 | (hex & 0xff00) | hex >> 16; }
/// `part` of the way from one to the other.
Colour mix(Colour from, Colour to, float part);
Colour faded(Colour colour, float opacity);

struct Theme {
  Colour window, panel, well, control, controlHover, line;
  Colour text, soft, faint, ink;
  Colour accent, onAccent, good, bad, warning, keyword;
  /// After Okabe and Ito's palette for colour-blind readers, without its red, which means a mistake here.
  std::array<Colour, 6> blocks;

  [[nodiscard]] Colour ofBlock(uint32_t block) const { return blocks[block % blocks.size()]; }
};

const Theme& themeOf(bool light);

}  // namespace warpwalk::ui
