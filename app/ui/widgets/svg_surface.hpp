#pragma once

#include "ui/widgets/still_surface.hpp"
#include "ui/widgets/svg_document.hpp"

namespace warpwalk::ui {

/// Draws each frame as an SVG document.
class SvgSurface final : public StillSurface {
 public:
  /// `measurer` must outlive this. The scrolling regions begin at `offsets`.
  explicit SvgSurface(const TextMeasurer& measurer, const ScrollOffsets& offsets = {})
      : StillSurface(document_, measurer, offsets) {}

  /// The file's contents for the latest frame.
  [[nodiscard]] std::string svg() { return document_.finish(); }

 private:
  SvgDocument document_;
};

}  // namespace warpwalk::ui
