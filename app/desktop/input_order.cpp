#include "desktop/input_order.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <vector>

namespace warpwalk::ui {
namespace {

bool isModifier(const ImGuiInputEvent& event) {
  return event.Type == ImGuiInputEventType_Key &&
         ((event.Key.Key & ImGuiMod_Mask_) != 0 || ImGui::IsLRModKey(event.Key.Key));
}

bool isKeyDown(const ImGuiInputEvent& event) { return event.Type == ImGuiInputEventType_Key && event.Key.Down; }

bool isPress(const ImGuiInputEvent& event) {
  return (isKeyDown(event) && !isModifier(event)) || event.Type == ImGuiInputEventType_Text ||
         event.Type == ImGuiInputEventType_MouseButton || event.Type == ImGuiInputEventType_MouseWheel;
}

}  // namespace

void beginFrameWithOnePress() {
  ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
  ImGuiInputEvent* press = std::ranges::find_if(queue, isPress);
  // A key's text follows the key, and belongs to the same press.
  ImGuiInputEvent* cut =
      std::find_if(press == queue.end() ? press : press + 1, queue.end(),
                   [](const ImGuiInputEvent& event) { return isKeyDown(event) || isModifier(event); });
  const std::vector<ImGuiInputEvent> later(cut, queue.end());
  queue.shrink(static_cast<int>(cut - queue.begin()));

  ImGui::NewFrame();
  for (const ImGuiInputEvent& event : later) queue.push_back(event);
}

}  // namespace warpwalk::ui
