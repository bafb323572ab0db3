#include "ui/widgets/camera_input.hpp"

#include <cmath>

namespace warpwalk::ui {
namespace {

constexpr float kZoomForANotch = 1.45F;
/// A hand that clicks moves a little, so a shorter drag counts as a click.
constexpr float kLeastDrag = 5;

}  // namespace

PicturePointer handleCameraInput(const Canvas& canvas, Camera& camera, int instance) {
  const Mouse& mouse = canvas.input().mouse;
  const Interaction use = canvas.control(camera.viewport(), "picture", instance);
  const bool dragged = (use.held || use.clicked) && mouse.dragDistance > kLeastDrag;
  if (dragged) camera.panBy(mouse.movement);
  if (use.hovered && mouse.wheel != 0) camera.zoomBy(std::pow(kZoomForANotch, mouse.wheel), mouse.position);

  if (dragged) return {};
  return {use.hovered ? std::optional(mouse.position) : std::nullopt, use.clicked};
}

}  // namespace warpwalk::ui
