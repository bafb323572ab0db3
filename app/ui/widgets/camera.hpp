#pragma once

#include <optional>

#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// Zooms and pans over a picture that was laid out to fit its viewport, with its corner at the origin.
class Camera {
 public:
  /// Along each axis, the picture is magnified by no more than `mostScale`.
  void setViewport(Rect viewport, Point mostScale);

  /// Glides to a zoom that is `factor` times greater. What is at `place` on the screen stays there.
  void zoomBy(float factor, Point place);
  /// Glides back to the whole picture.
  void fit() { wantedZoom_ = 1; }
  /// Glides to a part of the picture, and zooms until it is `leastHeight` high, unless it can be made out as it is.
  void reveal(Rect rect, float leastHeight);
  /// Glides to show all of a part of the picture, with some room around it, at no more than `mostZoom`.
  void frame(Rect rect, float mostZoom);
  /// Goes at once to a zoom and a `middle()`, as soon as it is told its viewport.
  void jumpTo(float zoom, Point middle) { jump_ = {zoom, middle}; }
  /// Moves the picture on the screen at once.
  void panBy(Point offset);
  /// Lets time pass for the gliding. Call once a frame.
  void advance(float seconds);

  /// Returns the lens that takes the picture to the screen.
  [[nodiscard]] Lens lens() const;
  [[nodiscard]] const Rect& viewport() const { return viewport_; }
  [[nodiscard]] float zoom() const { return zoom_; }
  /// The point of the picture that is in the middle of the viewport, as fractions of its width and its height.
  [[nodiscard]] Point middle() const;
  [[nodiscard]] bool moving() const { return zoom_ != wantedZoom_ || anchorPlace_ != wantedPlace_; }

 private:
  struct Jump {
    float zoom = 1;
    Point middle;
  };

  /// Makes the point that is at this place the one that stays put.
  void anchorAt(Point place);
  [[nodiscard]] float greatestZoom() const { return std::max(mostScale_.x, mostScale_.y); }

  Rect viewport_;
  Point mostScale_{1, 1};
  float zoom_ = 1;
  float wantedZoom_ = 1;
  Point anchor_;       ///< The point of the picture about which it zooms.
  Point anchorPlace_;  ///< Where on the screen the anchor is.
  Point wantedPlace_;  ///< Where on the screen the anchor is gliding to.
  std::optional<Jump> jump_;
};

}  // namespace warpwalk::ui
