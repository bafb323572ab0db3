#pragma once

#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// Zooms and pans over a picture that was laid out to fit its viewport, with its corner at the origin.
class Camera {
 public:
  /// An axis stops growing at its `mostScale`.
  void setViewport(Rect viewport, Point mostScale);
  /// These four glide; `place` is on the screen, and `rect` in the picture.
  void zoomBy(float factor, Point place);
  void fit() { wantedZoom_ = 1; }
  /// Brings a part into view, `leastHeight` high, unless it can be made out as it is.
  void reveal(Rect rect, float leastHeight);
  /// Shows all of a part, with some room around it, at no more than `mostZoom`.
  void frame(Rect rect, float mostZoom);
  void panBy(Point offset);
  void advance(float seconds);

  [[nodiscard]] Lens lens() const;
  [[nodiscard]] const Rect& viewport() const { return viewport_; }
  [[nodiscard]] float zoom() const { return zoom_; }
  [[nodiscard]] bool moving() const { return zoom_ != wantedZoom_ || anchorPlace_ != wantedPlace_; }

 private:
  /// Makes the point that is at this place the one that stays put.
  void anchorAt(Point place);

  Rect viewport_;
  Point mostScale_{1, 1};
  float zoom_ = 1;
  float wantedZoom_ = 1;
  Point anchor_;
  Point anchorPlace_;
  Point wantedPlace_;
};

}  // namespace warpwalk::ui
