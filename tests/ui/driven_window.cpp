#include "ui/driven_window.hpp"

#include "base/error.hpp"
#include "protocol/worker_backend.hpp"

namespace warpwalk::test {
namespace {

protocol::WindowJob onTheCpu(Request request) {
  request.device = DeviceKind::Cpu;
  return {.request = std::move(request)};
}

}  // namespace

DrivenWindow::DrivenWindow(Request request, ui::Point pixels, bool allPanels)
    : pixels_(pixels),
      session_(onTheCpu(std::move(request)), protocol::makeWorkerBackend, [] {}, {.keepsWork = true}),
      window_(session_, {.hintSeen = true}) {
  session_.target.showsAllPanels = allPanels;
  settle();
}

void DrivenWindow::frame(float seconds) {
  log_ = {};
  window_.drawFrame(surface_, pixels_, seconds, &log_);
}

void DrivenWindow::settle() {
  constexpr int kFramesToSettle = 4;
  int quietFrames = 0;
  while (quietFrames < kFramesToSettle) {
    if (window_.unfinished()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    frame();
    quietFrames = window_.unfinished() ? 0 : quietFrames + 1;
  }
}

void DrivenWindow::press(ImGuiKey key, bool shift) {
  for (const bool down : {true, false}) {
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, shift && down);
    ImGui::GetIO().AddKeyEvent(key, down);
    frame();
    frame();
  }
}

void DrivenWindow::control(ImGuiKey key, bool shift) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, true);
  press(key, shift);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, false);
  frame();
  frame();
}

void DrivenWindow::alt(ImGuiKey key) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Alt, true);
  press(key);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Alt, false);
  settle();
}

void DrivenWindow::fill(const std::string& field, const std::string& text, bool manyLines) {
  if (has(field)) click(field);
  if (manyLines) control(ImGuiKey_A);
  if (text.empty()) {
    press(ImGuiKey_Delete);
  } else {
    type(text);
  }

  if (manyLines) {
    control(ImGuiKey_Enter);
  } else {
    press(ImGuiKey_Enter);
  }
  settle();
}

void DrivenWindow::choose(const std::string& menu, const std::string& item) {
  click(menu);
  click(item);
  settle();
}

void DrivenWindow::pickLesson(const std::string& title) {
  click("Lessons");
  type(title);
  click(title);
  settle();
}

void DrivenWindow::scroll(float notches) {
  ImGui::GetIO().AddMouseWheelEvent(0, notches);
  settle();
}

void DrivenWindow::drag(ui::Point by) {
  setButton(true);
  ImGui::GetIO().AddMousePosEvent(ImGui::GetIO().MousePos.x + by.x, ImGui::GetIO().MousePos.y + by.y);
  frame();
  setButton(false);
  settle();
}

bool DrivenWindow::eventuallyShows(const std::string& words) {
  for (int attempt = 0; attempt < 1500 && text().find(words) == std::string::npos; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    // A whole program may run for as long as it likes, so the window would never settle. A preview is gone once it has.
    if (session_.runs.isProgram() || session_.runs.previewsRuns) {
      frame();
    } else {
      settle();
    }
  }
  return text().find(words) != std::string::npos;
}

bool DrivenWindow::has(const std::string& name) const {
  return std::ranges::count(log_.targets, name, &ui::FrameLog::Item::name) != 0;
}

ui::Rect DrivenWindow::rectOf(const std::string& name) const {
  // What is drawn last is on top.
  const auto target = std::ranges::find(log_.targets.rbegin(), log_.targets.rend(), name, &ui::FrameLog::Item::name);
  if (target == log_.targets.rend()) fail("the window has no '{}'. It shows: {}", name, text());
  return target->rect;
}

void DrivenWindow::type(const std::string& text) {
  ImGui::GetIO().AddInputCharactersUTF8(text.c_str());
  frame();
  frame();
}

void DrivenWindow::moveTo(const std::string& name, float across) {
  const ui::Rect rect = rectOf(name);
  ImGui::GetIO().AddMousePosEvent(rect.x + rect.width * across, rect.centre().y);
  for (int i = 0; i < 3; ++i) frame();
}

void DrivenWindow::moveAway() {
  ImGui::GetIO().AddMousePosEvent(-1, -1);
  frame();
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

void expectTidyText(const DrivenWindow& window) {
  std::vector<ui::FrameLog::Item> texts = window.log().texts;
  std::erase_if(texts, [](const ui::FrameLog::Item& text) { return !text.clip.contains(text.rect.centre()); });
  for (size_t i = 0; i < texts.size(); ++i) {
    const ui::FrameLog::Item& text = texts[i];
    ASSERT_THAT(text.name, Not(::testing::EndsWith("…")));
    ASSERT_TRUE(text.rect.x >= text.clip.x && text.rect.right() <= text.clip.right()) << text.name;
    for (size_t j = 0; j < i; ++j) {
      ASSERT_FALSE(text.rect.inset(0.5F, 2).overlaps(texts[j].rect.inset(0.5F, 2)))
          << text.name << " and " << texts[j].name;
    }
  }
}

void expectLargeTidyText(DrivenWindow& window) {
  // The 256 cells of a tensor core's tile cannot all have large numbers.
  const float smallest = window.session().walk.view == ui::ViewKind::Fragments ? 8 : 20;
  for (const ui::FrameLog::Item& text : window.log().texts) {
    ASSERT_GE(text.rect.height * ImGui::GetIO().DisplayFramebufferScale.y, smallest) << text.name;
  }
  if (!window.window().isZoomed()) expectTidyText(window);
}

}  // namespace warpwalk::test
