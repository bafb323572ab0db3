#include "ui/main_window.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <utility>

namespace warpwalk::ui {
namespace {

constexpr float kGap = 12;

}  // namespace

std::string MainWindow::title() const {
  const std::string step = fmt::format(" - step {} of {}", session_.playback.step(), session_.playback.lastStep());
  return fmt::format("{}{} - warpwalk", session_.file().title,
                     session_.replay() != nullptr && session_.error().empty() ? step : "");
}

bool MainWindow::inputPending() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

void MainWindow::drawFrame(Point pixels, float seconds, FrameLog* log) {
  ImGuiIO& io = ImGui::GetIO();
  const float scale = scaleFor(pixels);
  io.DisplaySize = {pixels.x / scale, pixels.y / scale};
  io.DisplayFramebufferScale = {scale, scale};
  io.DeltaTime = std::max(seconds, 1e-4F);
  canvas_.log = log;
  session_.update(seconds);

  ImGui::NewFrame();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(io.DisplaySize);
  ImGui::Begin("warpwalk", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoNav);
  if (!topBar_.hasKeyboard()) takeKeys();
  updateHighlight();
  drawPanels({0, 0, io.DisplaySize.x, io.DisplaySize.y});
  ImGui::End();
  ImGui::Render();
}

void MainWindow::takeKeys() {
  Playback& playback = session_.playback;
  const auto pressed = [](auto... keys) { return (ImGui::IsKeyPressed(keys) || ...); };
  const bool shift = ImGui::GetIO().KeyShift;
  const uint32_t leap = std::max(playback.lastStep() / 10, 1U);
  if (pressed(ImGuiKey_RightArrow, ImGuiKey_PageDown)) {
    shift ? playback.seek(playback.step() + leap) : playback.forward();
  }
  if (pressed(ImGuiKey_LeftArrow, ImGuiKey_PageUp)) {
    shift ? playback.seek(playback.step() - std::min(leap, playback.step())) : playback.back();
  }
  if (pressed(ImGuiKey_Home)) playback.seek(0);
  if (pressed(ImGuiKey_End)) playback.seek(kNone);
  if (pressed(ImGuiKey_B)) shift ? playback.previousBarrier() : playback.nextBarrier();
  if (ImGui::IsKeyPressed(ImGuiKey_Space, false)) playback.togglePlaying();
  // By character, since keyboards differ in where these two are.
  for (const ImWchar character : ImGui::GetIO().InputQueueCharacters) {
    playback.changeSpeed(character == '+' || character == '=' ? 1 : character == '-' ? -1 : 0);
  }
  if (pressed(ImGuiKey_L)) topBar_.openLessons();
  if (pressed(ImGuiKey_R)) session_.change(session_.request());
  if (ImGui::IsKeyPressed(ImGuiKey_Tab, false)) topBar_.editNext();
}

void MainWindow::updateHighlight() {
  const replay::Replay* replay = session_.replay();
  if (replay == nullptr) return;
  if (std::get<0>(highlightFor_) != session_.version()) hover_ = {};
  const bool hovering = hover_.index() != 0;
  const bool showsSelection = !session_.file().simple && !replay->record().refused;
  const Hover subject = hovering || !showsSelection ? hover_ : Hover(session_.selected);
  const std::tuple wanted{session_.version(), subject,
                          hovering ? session_.playback.lastStep() : session_.playback.step()};
  if (std::exchange(highlightFor_, wanted) != wanted) highlight_ = Highlight(*replay, subject, std::get<2>(wanted));
}

void MainWindow::drawPanels(Rect room) {
  Frame frame{canvas_, session_, highlight_, {}, hover_.index() != 0};
  topBar_.draw(frame, room);
  room = room.inset(kGap);
  const Rect transport = room.takeBottom(100, kGap);
  const bool hasErrors = session_.replay() != nullptr && session_.replay()->recording().hasErrors();
  const bool simple = session_.file().simple && !hasErrors;

  Rect left = room.takeLeft(simple ? 560 : 478, kGap);
  drawLessonPanel(frame, left);
  source_.draw(frame, left);
  if (!simple && session_.error().empty()) {
    Rect right = room.takeRight(284, kGap);
    const bool hasMore = hasErrors || (session_.replay() != nullptr && !session_.replay()->record().output.empty());
    const bool hasThreads = session_.replay() != nullptr && !session_.replay()->record().refused;
    if (hasThreads) {
      const float findingsHeight = session_.replay()->record().plainMilliseconds ? 236 : 200;
      drawThreadPanel(frame, right.takeTop(hasMore ? right.height * 0.46F : right.height - findingsHeight, kGap));
    }
    drawFindingsPanel(frame, right);
  }
  scene_.draw(frame, room);
  transport_.draw(frame, transport);
  hover_ = frame.hover;
}

}  // namespace warpwalk::ui
