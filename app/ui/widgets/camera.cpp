#include "ui/widgets/camera.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

/// The time constant of a glide: in this time, the distance that is left shrinks by a factor of e.
constexpr float kGlideSeconds = 0.07F;
/// A glide ends when the zoom is within this fraction of its goal, and the anchor within this distance of its goal.
constexpr float kZoomTolerance = 0.002F;
constexpr float kPlaceTolerance = 0.3F;
/// A framed part fills this fraction of the viewport.
constexpr float kFramedShare = 0.8F;
/// Framing with less zoom than this would cut off the labels and gain nothing.
constexpr float kLeastFramingZoom = 1.6F;

/// Limits the picture's offset along one axis, so that it still covers the viewport, which has this start and length.
float covering(float offset, float start, float length, float scale) {
  return std::min(std::max(offset, start + length * (1 - scale)), start);
}

}  // namespace

void Camera::setViewport(Rect viewport, Point mostScale) {
  viewport_ = viewport;
  mostScale_ = {std::max(mostScale.x, 1.0F), std::max(mostScale.y, 1.0F)};
  wantedZoom_ = std::clamp(wantedZoom_, 1.0F, greatestZoom());
  if (!jump_) return;

  wantedZoom_ = std::clamp(jump_->zoom, 1.0F, greatestZoom());
  zoom_ = wantedZoom_;
  anchor_ = {std::clamp(jump_->middle.x, 0.0F, 1.0F) * viewport.width,
             std::clamp(jump_->middle.y, 0.0F, 1.0F) * viewport.height};
  wantedPlace_ = viewport.centre();
  anchorPlace_ = wantedPlace_;
  jump_.reset();
}

Point Camera::middle() const {
  if (viewport_.isEmpty()) return {0.5F, 0.5F};
  const Point point = lens().back(viewport_.centre());
  return {point.x / viewport_.width, point.y / viewport_.height};
}

Lens Camera::lens() const {
  const Point scale{std::min(zoom_, mostScale_.x), std::min(zoom_, mostScale_.y)};
  return {scale,
          {covering(anchorPlace_.x - anchor_.x * scale.x, viewport_.x, viewport_.width, scale.x),
           covering(anchorPlace_.y - anchor_.y * scale.y, viewport_.y, viewport_.height, scale.y)}};
}

void Camera::anchorAt(Point place) {
  anchor_ = lens().back(place);
  anchorPlace_ = place;
  wantedPlace_ = place;
}

void Camera::zoomBy(float factor, Point place) {
  if (place != anchorPlace_) anchorAt(place);
  wantedZoom_ = std::clamp(wantedZoom_ * factor, 1.0F, greatestZoom());
}

void Camera::reveal(Rect rect, float leastHeight) {
  const Rect seen = lens()(rect);
  if (viewport_.contains(seen.centre()) && seen.height >= leastHeight / 4) return;
  anchor_ = rect.centre();
  anchorPlace_ = seen.centre();
  wantedPlace_ = viewport_.centre();
  wantedZoom_ = std::clamp(leastHeight / rect.height, wantedZoom_, greatestZoom());
}

void Camera::frame(Rect rect, float mostZoom) {
  anchorPlace_ = lens()(rect).centre();
  anchor_ = rect.centre();
  wantedPlace_ = viewport_.centre();

  const float zoom =
      std::min({kFramedShare * viewport_.width / rect.width, kFramedShare * viewport_.height / rect.height, mostZoom});
  wantedZoom_ = zoom < kLeastFramingZoom ? 1 : std::min(zoom, greatestZoom());
}

void Camera::panBy(Point offset) {
  anchorAt(viewport_.centre());
  anchorPlace_ = anchorPlace_ + offset;
  wantedPlace_ = anchorPlace_;
}

void Camera::advance(float seconds) {
  const float remaining = std::exp(-seconds / kGlideSeconds);
  // In a frame that takes no time, rounding could leave the zoom just below 1.
  zoom_ = std::max(wantedZoom_ * std::pow(zoom_ / wantedZoom_, remaining), 1.0F);
  anchorPlace_ = wantedPlace_ + (anchorPlace_ - wantedPlace_) * remaining;

  if (std::abs(zoom_ / wantedZoom_ - 1) < kZoomTolerance) zoom_ = wantedZoom_;
  const Point rest = anchorPlace_ - wantedPlace_;
  if (std::hypot(rest.x, rest.y) < kPlaceTolerance) anchorPlace_ = wantedPlace_;
}

}  // namespace warpwalk::ui
