#include "desktop/imgui_input.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace warpwalk::ui {
namespace {

struct KeyMapping {
  ImGuiKey theirs;
  Key ours;
};

/// The letters are not listed, since both enums have them in alphabetical order.
constexpr auto kKeyMappings = std::to_array<KeyMapping>({
    {ImGuiKey_LeftArrow, Key::Left},
    {ImGuiKey_RightArrow, Key::Right},
    {ImGuiKey_UpArrow, Key::Up},
    {ImGuiKey_DownArrow, Key::Down},
    {ImGuiKey_Home, Key::Home},
    {ImGuiKey_End, Key::End},
    {ImGuiKey_PageUp, Key::PageUp},
    {ImGuiKey_PageDown, Key::PageDown},
    {ImGuiKey_Enter, Key::Enter},
    {ImGuiKey_KeypadEnter, Key::Enter},
    {ImGuiKey_Escape, Key::Escape},
    {ImGuiKey_Tab, Key::Tab},
    {ImGuiKey_Space, Key::Space},
    {ImGuiKey_Backspace, Key::Backspace},
    {ImGuiKey_Delete, Key::Delete},
    {ImGuiKey_Equal, Key::Plus},
    {ImGuiKey_KeypadAdd, Key::Plus},
    {ImGuiKey_Minus, Key::Minus},
    {ImGuiKey_KeypadSubtract, Key::Minus},
    {ImGuiKey_F1, Key::F1},
    {ImGuiKey_F5, Key::F5},
});

void noteKey(KeyMapping key, Input& input) {
  if (ImGui::IsKeyPressed(key.theirs, false)) {
    input.presses.add(key.ours);
  } else if (ImGui::IsKeyPressed(key.theirs, true)) {
    input.repeats.add(key.ours);
  }
}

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

void discardInput() {
  ImGuiIO& io = ImGui::GetIO();
  io.ClearEventsQueue();
  io.ClearInputKeys();
  io.ClearInputMouse();
}

Input inputOfFrame() {
  const ImGuiIO& io = ImGui::GetIO();
  Input input;
  input.mouse = {.position = {io.MousePos.x, io.MousePos.y},
                 .movement = {io.MouseDelta.x, io.MouseDelta.y},
                 .wheel = io.MouseWheel,
                 .dragDistance = std::sqrt(io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left]),
                 .down = ImGui::IsMouseDown(ImGuiMouseButton_Left),
                 .pressed = ImGui::IsMouseClicked(ImGuiMouseButton_Left),
                 .doublePressed = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)};

  for (int letter = 0; letter <= ImGuiKey_Z - ImGuiKey_A; ++letter) {
    noteKey({static_cast<ImGuiKey>(ImGuiKey_A + letter), static_cast<Key>(static_cast<int>(Key::A) + letter)}, input);
  }
  for (const KeyMapping key : kKeyMappings) noteKey(key, input);
  if (io.KeyShift) input.modifiers.add(Modifier::Shift);
  if (io.KeyCtrl) input.modifiers.add(Modifier::Control);
  if (io.KeyAlt) input.modifiers.add(Modifier::Alt);
  input.typed.assign(io.InputQueueCharacters.begin(), io.InputQueueCharacters.end());
  return input;
}

}  // namespace warpwalk::ui
