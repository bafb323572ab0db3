#pragma once

#include <functional>
#include <unordered_map>

#include "ui/widgets/fonts.hpp"

namespace warpwalk::ui {

/// Takes a text to be as wide as its characters together, at any size.
class AdvanceMeasurer final : public TextMeasurer {
 public:
  /// Returns the width of one character in ems. Its bytes need not be valid UTF-8.
  using EmsOf = std::function<float(std::string_view character, Face face)>;

  /// `emsOf` is asked only once for each character of each face.
  explicit AdvanceMeasurer(EmsOf emsOf) : emsOf_(std::move(emsOf)) {}

  [[nodiscard]] float widthOf(std::string_view words, Font font) const override;
  [[nodiscard]] size_t bytesThatFit(std::string_view words, Font font, float width) const override;

 private:
  /// Returns a character's width at the size 1.
  [[nodiscard]] float advanceOf(std::string_view character, Face face) const;

  EmsOf emsOf_;
  mutable std::unordered_map<uint64_t, float> advances_;
};

}  // namespace warpwalk::ui
