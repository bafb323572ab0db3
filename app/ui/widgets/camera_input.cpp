#include "ui/widgets/camera_input.hpp"

#include <imgui.h>

#include <cmath>

namespace warpwalk::ui {
namespace {

constexpr float kZoomForANotch = 1.45F;
/// A hand that clicks moves a little.
constexpr float kLeastDrag = 5;

}  // namespace

PicturePointer steer(Frame& frame, Camera& camera) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool released = frame.canvas.clickable(camera.viewport(), "picture");
  const bool dragged = (ImGui::IsItemActive() || released) &&
                       io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] > kLeastDrag * kLeastDrag;
  const Point pointer{io.MousePos.x, io.MousePos.y};
  const bool hovered = ImGui::IsItemHovered();
  if (dragged) camera.panBy({io.MouseDelta.x, io.MouseDelta.y});
  if (hovered && io.MouseWheel != 0) camera.zoomBy(std::pow(kZoomForANotch, io.MouseWheel), pointer);
  camera.advance(frame.walk.playback.animates ? frame.seconds : 10);
  frame.unsettled = frame.unsettled || camera.moving();
  return {hovered && !dragged ? std::optional(pointer) : std::nullopt, released && !dragged};
}

}  // namespace warpwalk::ui
