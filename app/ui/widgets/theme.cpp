#include "ui/widgets/theme.hpp"

#include <cmath>

namespace warpwalk::ui {

Colour mix(Colour from, Colour to, float part) {
  Colour mixed = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const auto first = static_cast<float>(from >> shift & 0xff);
    const auto second = static_cast<float>(to >> shift & 0xff);
    mixed |= static_cast<Colour>(std::lround(std::lerp(first, second, part))) << shift;
  }
  return mixed;
}

Colour faded(Colour colour, float opacity) { return mix(colour & 0xffffff, colour, opacity); }

const Theme& themeOf(bool light) {
  static constexpr Theme kDark{
      .window = rgb(0x14171c),
      .panel = rgb(0x1d2128),
      .well = rgb(0x14171c),
      .control = rgb(0x2b313b),
      .controlHover = rgb(0x3a4250),
      .line = rgb(0x4a5362),
      .text = rgb(0xeef1f5),
      .soft = rgb(0xb4bcc9),
      .faint = rgb(0x8993a3),
      .ink = rgb(0x10141a),
      .accent = rgb(0x2f72ba),
      .onAccent = rgb(0xffffff),
      .good = rgb(0x3fcf9f),
      .bad = rgb(0xff6b5e),
      .warning = rgb(0xf2c14e),
      .keyword = rgb(0x82b8f0),
      .blocks = {rgb(0x56b4e9), rgb(0xe69f00), rgb(0x2fbf94), rgb(0xd98cb8), rgb(0xf0e442), rgb(0xa9a4f5)}};
  static constexpr Theme kLight{
      .window = rgb(0xe6e9ee),
      .panel = rgb(0xffffff),
      .well = rgb(0xf4f6f9),
      .control = rgb(0xdfe4eb),
      .controlHover = rgb(0xcdd4de),
      .line = rgb(0xa3acba),
      .text = rgb(0x14181f),
      .soft = rgb(0x3d4655),
      .faint = rgb(0x626c7c),
      .ink = rgb(0x10141a),
      .accent = rgb(0x2468b2),
      .onAccent = rgb(0xffffff),
      .good = rgb(0x0a7d58),
      .bad = rgb(0xc62f21),
      .warning = rgb(0x8f6400),
      .keyword = rgb(0x1d5ca3),
      .blocks = {rgb(0x3c9fdb), rgb(0xdd9200), rgb(0x1fad83), rgb(0xcc79a7), rgb(0xb5a800), rgb(0x8f89ea)}};
  return light ? kLight : kDark;
}

}  // namespace warpwalk::ui
