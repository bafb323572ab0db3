#pragma once

#include <array>
#include <cstdint>

#include "trace/recording.hpp"

namespace warpwalk::ui {

/// As ImGui packs it: alpha, blue, green, red.
using Colour = uint32_t;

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

/// For a run's headline: green only if it is clean.
Colour verdictColour(const Theme& theme, const Recording& recording);

}  // namespace warpwalk::ui
