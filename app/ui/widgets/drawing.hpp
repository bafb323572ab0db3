#pragma once

#include <algorithm>
#include <cmath>

#include "export/image.hpp"
#include "ui/widgets/surface.hpp"

namespace warpwalk::ui {

/// Rounds a rectangle's edges, since smoothed ones would leave faint seams between neighbours. At least one pixel is
/// left.
inline Rect onWholePixels(Rect rect) {
  const Point corner{std::round(rect.x), std::round(rect.y)};
  return {corner.x, corner.y, std::max(std::round(rect.right()) - corner.x, 1.0F),
          std::max(std::round(rect.bottom()) - corner.y, 1.0F)};
}

/// The picture that a StillSurface makes. All its measures are in pixels.
class Drawing {
 public:
  virtual ~Drawing() = default;

  /// Forgets what was drawn.
  virtual void begin(Point size) = 0;
  virtual void setClip(Rect rect) = 0;
  virtual void fill(Rect rect, Colour colour, float radius) = 0;
  /// The line is centred on the rectangle's edge.
  virtual void outline(Rect rect, Colour colour, float radius, float thickness) = 0;
  virtual void stroke(std::span<const Point> points, Colour colour, float thickness) = 0;
  virtual void polygon(std::span<const Point> points, Colour colour) = 0;
  /// Stretches an image, which may be translucent, over the rectangle.
  virtual void image(Rect rect, const exporting::Image& pixels) = 0;
  /// `words` may be any bytes, and are as wide as `place`.
  virtual void text(Rect place, float baseline, std::string_view words, const TextStyle& style) = 0;
};

}  // namespace warpwalk::ui
