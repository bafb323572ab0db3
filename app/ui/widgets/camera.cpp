#include "ui/widgets/camera.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

/// The part of the way that is left shrinks by e in this time.
constexpr float kGlideSeconds = 0.07F;

/// Keeps the picture over the whole viewport along one axis.
float covering(float offset, float start, float length, float scale) {
  return std::min(std::max(offset, start + length * (1 - scale)), start);
}

}  // namespace

void Camera::setViewport(Rect viewport, Point mostScale) {
  viewport_ = viewport;
  mostScale_ = {std::max(mostScale.x, 1.0F), std::max(mostScale.y, 1.0F)};
  wantedZoom_ = std::clamp(wantedZoom_, 1.0F, std::max(mostScale_.x, mostScale_.y));
}

Lens Camera::lens() const {
  const Point scale{std::min(zoom_, mostScale_.x), std::min(zoom_, mostScale_.y)};
  return {scale,
          {covering(anchorPlace_.x - anchor_.x * scale.x, viewport_.x, viewport_.width, scale.x),
           covering(anchorPlace_.y - anchor_.y * scale.y, viewport_.y, viewport_.height, scale.y)}};
}

void Camera::anchorAt(Point place) {
  anchor_ = lens().back(place);
  anchorPlace_ = wantedPlace_ = place;
}

void Camera::zoomBy(float factor, Point place) {
  if (place != anchorPlace_) anchorAt(place);
  wantedZoom_ = std::clamp(wantedZoom_ * factor, 1.0F, std::max(mostScale_.x, mostScale_.y));
}

void Camera::reveal(Rect rect, float leastHeight) {
  const Rect seen = lens()(rect);
  if (viewport_.contains(seen.centre()) && seen.height >= leastHeight / 4) return;
  anchor_ = rect.centre();
  anchorPlace_ = seen.centre();
  wantedPlace_ = viewport_.centre();
  wantedZoom_ = std::clamp(leastHeight / rect.height, wantedZoom_, std::max(mostScale_.x, mostScale_.y));
}

void Camera::frame(Rect rect, float mostZoom) {
  anchorPlace_ = lens()(rect).centre();
  anchor_ = rect.centre();
  wantedPlace_ = viewport_.centre();
  const float zoom = std::min({0.8F * viewport_.width / rect.width, 0.8F * viewport_.height / rect.height, mostZoom});
  // A little zoom would cut off the labels and gain nothing.
  wantedZoom_ = zoom < 1.6F ? 1 : std::min(zoom, std::max(mostScale_.x, mostScale_.y));
}

void Camera::panBy(Point offset) {
  anchorAt(viewport_.centre());
  anchorPlace_ = wantedPlace_ = anchorPlace_ + offset;
}

void Camera::advance(float seconds) {
  const float left = std::exp(-seconds / kGlideSeconds);
  // In a frame that takes no time, rounding could leave it just below 1.
  zoom_ = std::max(wantedZoom_ * std::pow(zoom_ / wantedZoom_, left), 1.0F);
  anchorPlace_ = wantedPlace_ + (anchorPlace_ - wantedPlace_) * left;
  if (std::abs(zoom_ / wantedZoom_ - 1) < 0.002F) zoom_ = wantedZoom_;
  if (std::hypot(anchorPlace_.x - wantedPlace_.x, anchorPlace_.y - wantedPlace_.y) < 0.3F) anchorPlace_ = wantedPlace_;
}

}  // namespace warpwalk::ui
