#include "ui/widgets/advance_measurer.hpp"

#include <algorithm>

#include "base/basics.hpp"

namespace warpwalk::ui {
namespace {

/// Splits off the first character of UTF-8 text, which need not be valid.
std::string_view takeCharacter(std::string_view& text) {
  size_t length = 1;
  while (length < std::min<size_t>(text.size(), 4) && (text[length] & 0xc0) == 0x80) ++length;
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(length);
  return character;
}

}  // namespace

float AdvanceMeasurer::advanceOf(std::string_view character, Face face) const {
  const uint64_t key = uint64_t{static_cast<uint8_t>(face)} << 32 | loadBits(character.data(), character.size());
  const auto [entry, isNew] = advances_.try_emplace(key);
  if (isNew) {
    entry->second = kTypefaces.at(static_cast<size_t>(face)).emFor(emsOf_(character, face));
  }
  return entry->second;
}

float AdvanceMeasurer::widthOf(std::string_view words, Font font) const {
  float width = 0;
  while (!words.empty()) width += advanceOf(takeCharacter(words), font.face);
  return width * font.size;
}

size_t AdvanceMeasurer::bytesThatFit(std::string_view words, Font font, float width) const {
  size_t bytes = 0;
  for (float used = 0; !words.empty();) {
    const std::string_view character = takeCharacter(words);
    used += advanceOf(character, font.face) * font.size;
    if (used >= width) break;
    bytes += character.size();
  }
  return bytes;
}

}  // namespace warpwalk::ui
