#include "window/driven_window.hpp"

#include "trace/error.hpp"

namespace warpwalk::test {
namespace {

engine::WindowJob onTheCpu(Request request) {
  request.device = "cpu";
  return {.request = std::move(request)};
}

}  // namespace

DrivenWindow::DrivenWindow(Request request, ui::Point pixels)
    : context_(ImGui::CreateContext(), ImGui::DestroyContext),
      pixels_(pixels),
      session_(onTheCpu(std::move(request)), [] {}),
      window_(session_, false) {
  ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
  settle();
}

void DrivenWindow::frame(float seconds) {
  log_ = {};
  window_.drawFrame(pixels_, seconds, &log_);
}

void DrivenWindow::settle() {
  while (session_.running()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    frame();
  }
  for (int i = 0; i < 4; ++i) frame();
}

void DrivenWindow::press(ImGuiKey key, bool shift) {
  for (const bool down : {true, false}) {
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, shift && down);
    ImGui::GetIO().AddKeyEvent(key, down);
    frame();
    frame();
  }
}

void DrivenWindow::type(const char* text) {
  ImGui::GetIO().AddInputCharactersUTF8(text);
  frame();
  frame();
}

void DrivenWindow::moveTo(const std::string& name, float across) {
  const auto target = std::ranges::find(log_.targets, name, &ui::FrameLog::Item::name);
  if (target == log_.targets.end()) fail("the window has no '{}'", name);
  ImGui::GetIO().AddMousePosEvent(target->rect.x + target->rect.width * across, target->rect.centre().y);
  for (int i = 0; i < 3; ++i) frame();
}

void DrivenWindow::setButton(bool down) {
  ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, down);
  frame();
}

void DrivenWindow::click(const std::string& name, float across) {
  moveTo(name, across);
  setButton(true);
  setButton(false);
  for (int i = 0; i < 3; ++i) frame();
}

std::string DrivenWindow::text() const {
  std::string all;
  for (const ui::FrameLog::Item& item : log_.texts) {
    if (item.clip.overlaps(item.rect)) all += item.name + " ";
  }
  return all;
}

}  // namespace warpwalk::test
