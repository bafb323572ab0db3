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

/// Returns the opaque colour that is written 0xRRGGBB.
constexpr Colour rgb(uint32_t hex) { return 0xff000000 | (hex & 0xff) << 16 | (hex & 0xff00) | hex >> 16; }
/// Returns the colour that is `part` of the way from one to the other, where `part` is from 0 to 1.
Colour mix(Colour from, Colour to, float part);
/// Returns a colour with its alpha multiplied by `opacity`.
Colour faded(Colour colour, float opacity);

struct Theme {
  Colour window;  ///< The background between the panels.
  Colour panel;
  Colour well;  ///< A sunken area within a panel, such as a field or a block.
  Colour control;
  Colour controlHover;
  Colour line;

  Colour text;
  Colour soft;   ///< Text of less importance.
  Colour faint;  ///< Notes and labels.
  Colour ink;    ///< Dark text on a bright colour, in either theme.

  Colour accent;
  Colour onAccent;  ///< Text on the accent colour.
  Colour good;
  Colour bad;
  Colour warning;
  Colour keyword;

  /// After Okabe and Ito's palette for colour-blind readers, without its red, which means a mistake here.
  std::array<Colour, 6> blocks;

  [[nodiscard]] Colour ofBlock(uint32_t block) const { return blocks[block % blocks.size()]; }
};

const Theme& themeOf(bool light);

}  // namespace warpwalk::ui
