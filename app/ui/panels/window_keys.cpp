// The part of MainWindow that takes the keyboard.
#include <imgui.h>

#include "ui/panels/main_window.hpp"
#include "ui/state/clicker.hpp"

namespace warpwalk::ui {
namespace {

bool pressed(auto... keys) { return (ImGui::IsKeyPressed(keys) || ...); }

void takeViewKeys(Walk& walk) {
  for (const ImWchar character : ImGui::GetIO().InputQueueCharacters) {
    if (character >= '1' && character <= '5') walk.view = static_cast<ViewKind>(character - '1');
  }
}

/// `leader` is another walk only beside a pinned run that is longer.
void takeSteppingKeys(Walk& walk, Walk& leader) {
  Playback& playback = leader.playback;
  const bool shift = ImGui::GetIO().KeyShift;
  const uint32_t leap = std::max(playback.lastStep() / 10, 1U);
  if (pressed(ImGuiKey_RightArrow)) shift ? playback.seek(playback.step() + leap) : leader.forward();
  if (pressed(ImGuiKey_LeftArrow)) {
    shift ? playback.seek(playback.step() - std::min(leap, playback.step())) : leader.back();
  }
  if (pressed(ImGuiKey_Home)) playback.seek(0);
  if (pressed(ImGuiKey_End)) playback.seek(kNone);
  if (pressed(ImGuiKey_B)) shift ? playback.previousBarrier() : playback.nextBarrier();
  if (pressed(ImGuiKey_N)) walk.runToNextAccess();
  if (pressed(ImGuiKey_A)) walk.setFollowing(!walk.following());
  if (ImGui::IsKeyPressed(ImGuiKey_Space, false)) playback.togglePlaying();
  // By character, since keyboards differ in where these are.
  for (const ImWchar character : ImGui::GetIO().InputQueueCharacters) {
    playback.changeSpeed(character == '+' || character == '=' ? 1 : character == '-' ? -1 : 0);
    if (character == '[' || character == ']') {
      walk.showLaunch(walk.replay()->launchIndex() + (character == ']' ? 1 : -1));
    }
  }
  takeViewKeys(walk);
}

}  // namespace

void MainWindow::takeWindowKeys() {
  const ImGuiIO& io = ImGui::GetIO();
  if (anyMenuOpen() || fields_.hasKeyboard()) return;
  if (ImGui::IsKeyPressed(ImGuiKey_F5, false)) {
    presenting = !presenting;
    source_.dropKeyboard();
  }
  if (pressed(ImGuiKey_F1)) dialogs_.showShortcuts();
  if (io.KeyCtrl && !io.KeyAlt) return takeFileKeys();
  if (!source_.hasKeyboard()) takeKeys();
}

void MainWindow::takeFileKeys() {
  const bool shift = ImGui::GetIO().KeyShift;
  if (pressed(ImGuiKey_O)) dialogs_.open();
  if (pressed(ImGuiKey_S)) shift ? dialogs_.saveAs() : dialogs_.save();
  if (pressed(ImGuiKey_Enter, ImGuiKey_KeypadEnter)) session_.reload();
  if (pressed(ImGuiKey_E)) dialogs_.exportView();
  if (pressed(ImGuiKey_D)) addStop();
  if (pressed(ImGuiKey_T)) settings.light = !settings.light;
  settings.changeTextSize(pressed(ImGuiKey_Equal, ImGuiKey_KeypadAdd)        ? 1
                          : pressed(ImGuiKey_Minus, ImGuiKey_KeypadSubtract) ? -1
                                                                             : 0);
  if (source_.hasKeyboard()) return;
  if (pressed(ImGuiKey_V)) pasteKernel(session_);
  if (pressed(ImGuiKey_Z)) shift ? session_.document.buffer.redo() : session_.document.buffer.undo();
}

void MainWindow::takeKeys() {
  Walk& walk = session_.walk;
  if (pressed(ImGuiKey_L)) lessons_.open();
  if (pressed(ImGuiKey_R)) session_.reload();
  if (ImGui::IsKeyPressed(ImGuiKey_Tab, false)) fields_.beginNext();
  if (pressed(ImGuiKey_Escape) && presenting && walk.selection().index() == 0) presenting = false;
  if (pressed(ImGuiKey_Backspace)) returnToStop(session_, guide_);
  if (pressed(ImGuiKey_PageDown, ImGuiKey_PageUp)) {
    const bool forward = pressed(ImGuiKey_PageDown);
    if (hasStops(session_, guide_, presenting)) {
      return forward ? clickForward(session_, guide_) : clickBack(session_, guide_);
    }
    forward ? session_.comparison.leaderOf(walk).forward() : session_.comparison.leaderOf(walk).back();
  }
  if (walk.replay() == nullptr) return;
  if (const size_t count = walk.recording()->findings.size(); pressed(ImGuiKey_M) && count > 0 && !guide_.asking()) {
    walk.showFinding(
        walk.shownFinding() != nullptr ? (walk.shownFinding() - walk.recording()->findings.data() + 1) % count : 0);
  }
  if (pressed(ImGuiKey_O) && !guide_.asking() && !session_.isRecording()) walk.view = ViewKind::Orders;
  if (pressed(ImGuiKey_P) && walk.recording()->program) {
    walk.view = walk.view == ViewKind::Program ? ViewKind::Threads : ViewKind::Program;
  }
  if (session_.showsProgram()) return takeViewKeys(walk);
  if (!guide_.asking()) takeSteppingKeys(walk, session_.comparison.leaderOf(walk));
  if (pressed(ImGuiKey_C) && !guide_.asking())
    walk.view = walk.view == ViewKind::Compare ? ViewKind::Threads : ViewKind::Compare;
  if (pressed(ImGuiKey_T) && !guide_.asking() && !session_.file().tour.empty()) {
    const bool touring = guide_.phase() == Guide::Phase::Touring;
    guide_.goToStop(!touring                  ? 0
                    : ImGui::GetIO().KeyShift ? std::max<size_t>(guide_.stop(), 1) - 1
                                              : guide_.stop() + 1);
  }
  if (pressed(ImGuiKey_G) && !presenting && session_.shows(lesson::Panel::Inspector)) fields_.begin(kFindField);
  if (pressed(ImGuiKey_Escape)) {
    walk.select({});
    walk.hideFinding();
  }
  if (Camera* camera = stage_.cameraOf(walk.view)) {
    if (pressed(ImGuiKey_F)) camera->fit();
    if (pressed(ImGuiKey_UpArrow, ImGuiKey_DownArrow)) {
      camera->zoomBy(pressed(ImGuiKey_UpArrow) ? 1.6F : 1 / 1.6F,
                     Canvas::pointer().value_or(camera->viewport().centre()));
    }
  }
}

}  // namespace warpwalk::ui
