#pragma once

#include <optional>
#include <set>

#include "ui/widgets/drawing.hpp"

namespace warpwalk::ui {

/// Writes shapes and text as SVG, in pixels.
///
/// The file is a flat list of elements with their own attributes and no style sheet, which slide programs import best.
/// What lies wholly outside the clip rectangle is left out, and only what crosses its edge is clipped.
class SvgDocument final : public Drawing {
 public:
  explicit SvgDocument(Point size = {}) : size_(size), clip_{0, 0, size.x, size.y} {}

  void begin(Point size) override { *this = SvgDocument(size); }
  void setClip(Rect rect) override { clip_ = rect; }
  void fill(Rect rect, Colour colour, float radius) override;
  void outline(Rect rect, Colour colour, float radius, float thickness) override;
  void stroke(std::span<const Point> points, Colour colour, float thickness) override;
  void polygon(std::span<const Point> points, Colour colour) override;
  void image(Rect rect, const exporting::Image& pixels) override;
  /// The text keeps the width of `place` in whichever font the viewer has.
  void text(Rect place, float baseline, std::string_view words, const TextStyle& style) override;

  /// Returns the whole file.
  [[nodiscard]] std::string finish();

 private:
  /// A rectangle with square corners that is not written yet, since the next one may lengthen it.
  struct Strip {
    Rect rect;
    Colour colour = 0;
  };

  /// Returns the attributes that an element within these bounds needs for clipping, or nothing if it would not show.
  std::optional<std::string> clippingFor(Rect bounds, Colour colour);
  void fillSquare(Rect rect, Colour colour);
  void flushStrip();
  /// Consecutive shapes that have the same attributes share one <path>.
  void addToPath(const std::string& attributes, std::string_view commands);
  void addElement(std::string_view element);
  void closePath();

  Point size_;
  Rect clip_;
  std::set<std::string> clipNames_;
  std::string definitions_;
  std::string body_;
  std::optional<Strip> strip_;
  std::string openPath_;  ///< The attributes of the <path> that `body_` ends in, or empty if it ends in none.
};

}  // namespace warpwalk::ui
