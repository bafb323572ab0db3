#include "ui/main_window.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <utility>

#include "ui/cost_gutter.hpp"
#include "ui/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kGap = 12;

bool pressed(auto... keys) { return (ImGui::IsKeyPressed(keys) || ...); }

void takeViewKeys(Walk& walk) {
  for (const ImWchar character : ImGui::GetIO().InputQueueCharacters) {
    if (character >= '1' && character <= '5') walk.view = static_cast<View>(character - '1');
  }
}

/// `leader` is another walk only beside a pinned run that is longer.
void takeSteppingKeys(Walk& walk, Walk& leader) {
  Playback& playback = leader.playback;
  const bool shift = ImGui::GetIO().KeyShift;
  const uint32_t leap = std::max(playback.lastStep() / 10, 1U);
  if (pressed(ImGuiKey_RightArrow, ImGuiKey_PageDown)) shift ? playback.seek(playback.step() + leap) : leader.forward();
  if (pressed(ImGuiKey_LeftArrow, ImGuiKey_PageUp)) {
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

std::string MainWindow::title() const {
  const Playback& playback = session_.walk.playback;
  const std::string step = fmt::format(" - step {} of {}", playback.step(), playback.lastStep());
  return fmt::format("{}{}{} - warpwalk", session_.file().title, session_.document.edited() ? " (edited)" : "",
                     session_.replay() != nullptr && session_.error().empty() && !session_.showsProgram() ? step : "");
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
  guide_.update();

  ImGui::NewFrame();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(io.DisplaySize);
  ImGui::Begin("warpwalk", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoNav);
  if (!anyMenuOpen() && !fields_.hasKeyboard()) {
    if (io.KeyCtrl && !io.KeyAlt) {
      takeFileKeys();
    } else if (!source_.hasKeyboard()) {
      takeKeys();
    }
  }
  updateHighlight();
  Frame frame{canvas_, fields_, dialogs_, session_, session_.walk, guide_, highlight_, hover_.index() != 0, seconds};
  const Rect window{0, 0, io.DisplaySize.x, io.DisplaySize.y};
  drawPanels(frame, window);
  dialogs_.draw(canvas_, fields_, window);
  fields_.endFrame();
  // Hovering would give a prediction away, and right after the click it would hide the marked answer.
  const Point pointer{io.MousePos.x, io.MousePos.y};
  if (guide_.asking() || pointerAtPrediction_ == pointer) {
    pointerAtPrediction_ = pointer;
    hover_ = {};
  } else {
    pointerAtPrediction_.reset();
    hover_ = frame.hover;
  }
  unsettled_ = frame.unsettled;
  ImGui::End();
  ImGui::Render();
}

void MainWindow::takeFileKeys() {
  const bool shift = ImGui::GetIO().KeyShift;
  if (pressed(ImGuiKey_O)) dialogs_.open();
  if (pressed(ImGuiKey_S)) shift ? dialogs_.saveAs() : dialogs_.save();
  if (pressed(ImGuiKey_Enter, ImGuiKey_KeypadEnter)) session_.reload();
  if (source_.hasKeyboard()) return;
  if (pressed(ImGuiKey_V)) pasteKernel(session_);
  if (pressed(ImGuiKey_Z)) shift ? session_.document.buffer.redo() : session_.document.buffer.undo();
}

void MainWindow::takeKeys() {
  Walk& walk = session_.walk;
  if (pressed(ImGuiKey_L)) lessons_.open();
  if (pressed(ImGuiKey_R)) session_.reload();
  if (ImGui::IsKeyPressed(ImGuiKey_Tab, false)) fields_.beginNext();
  if (walk.replay() == nullptr) return;
  if (const size_t count = walk.recording()->findings.size(); pressed(ImGuiKey_M) && count > 0 && !guide_.asking()) {
    walk.showFinding(
        walk.shownFinding() != nullptr ? (walk.shownFinding() - walk.recording()->findings.data() + 1) % count : 0);
  }
  if (pressed(ImGuiKey_O) && !guide_.asking() && !session_.isRecording()) walk.view = View::Orders;
  if (pressed(ImGuiKey_P) && walk.recording()->program) {
    walk.view = walk.view == View::Program ? View::Threads : View::Program;
  }
  if (session_.showsProgram()) return takeViewKeys(walk);
  if (!guide_.asking()) takeSteppingKeys(walk, session_.comparison.leaderOf(walk));
  if (pressed(ImGuiKey_C) && !guide_.asking()) walk.view = walk.view == View::Compare ? View::Threads : View::Compare;
  if (pressed(ImGuiKey_T) && !guide_.asking() && !session_.file().tour.empty()) {
    const bool touring = guide_.phase() == Guide::Phase::Touring;
    guide_.goToStop(!touring                  ? 0
                    : ImGui::GetIO().KeyShift ? std::max<size_t>(guide_.stop(), 1) - 1
                                              : guide_.stop() + 1);
  }
  if (pressed(ImGuiKey_G) && session_.shows(lesson::Panel::Inspector)) fields_.begin(kFindField);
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

void MainWindow::updateHighlight() {
  const Walk& walk = session_.walk;
  if (walk.replay() == nullptr) return;
  if (std::get<0>(highlightFor_) != walk.version()) hover_ = {};
  const bool hovering = hover_.index() != 0;
  const Hover subject = hovering ? hover_ : std::visit([](auto selected) { return Hover(selected); }, walk.selection());
  const std::tuple wanted{walk.version(), subject, hovering ? walk.playback.lastStep() : walk.step()};
  if (std::exchange(highlightFor_, wanted) != wanted) {
    highlight_ = Highlight(*walk.replay(), subject, std::get<2>(wanted));
  }
}

void MainWindow::drawLeftColumn(Frame& frame, Rect room) {
  if (!session_.error().empty() && frame.walk.recording() != nullptr) drawErrorPanel(frame, room.takeBottom(150, kGap));
  const bool hasArguments = !session_.isRecording() && !session_.isProgram() && !guide_.asking() &&
                            (!session_.file().simple || showsArguments_);
  showsArguments_ = showsArguments_ && hasArguments;
  if (!showsArguments_) lesson_.draw(frame, room);
  canvas_.panel(room);
  Rect header = room.takeTop(32).inset(10, 0).moved({0, 7}).takeTop(26);
  const std::string name = source_.title(frame);
  const Rect tab = header.takeLeft(std::min(canvas_.widthOf(name, {Face::Plain, 15}) + 26, header.width - 232), 6);
  if (!hasArguments) canvas_.text(tab.inset(4, 0), name, {Face::Plain, 15, canvas_.theme.faint}, 12);
  if (hasArguments && canvas_.button(tab, name, !showsArguments_)) showsArguments_ = false;
  if (hasArguments &&
      canvas_.button(header.takeLeft(96), "Arguments", showsArguments_, "The kernel, the launch and the buffers")) {
    showsArguments_ = true;
  }
  if (showsArguments_) {
    source_.dropKeyboard();
    return drawArgumentsPanel(frame, room);
  }
  const char* remark = session_.awaitsRun() ? "Ctrl+Enter runs it" : source_.hasKeyboard() ? "Esc to leave" : nullptr;
  const bool counts = session_.replay() != nullptr && !session_.showsProgram() && !guide_.asking();
  if (remark == nullptr && counts &&
      ((!session_.file().simple && session_.shows(lesson::Panel::Memory)) || frame.walk.gutter() != Gutter::Threads)) {
    drawGutterChoice(frame, header.takeRight(124));
  } else if (remark != nullptr || counts) {
    canvas_.text(header.inset(4, 0), remark != nullptr ? remark : "threads here",
                 {Face::Plain, 15, canvas_.theme.faint, Align::Right}, 12);
  }
  source_.draw(frame, room);
}

void MainWindow::drawProgram(Frame& frame, Rect room, Rect bar) {
  Rect right = room.takeRight(440, kGap);
  const Recording* recording = frame.walk.recording();
  const bool ran = recording != nullptr && recording->program;
  if (ran && !session_.running()) {
    drawFindingsPanel(frame, right.takeBottom(recording->findings.empty() ? 166 : right.height * 0.45F, kGap));
  }
  if (ran || session_.running()) output_.draw(frame, right);
  stage_.draw(frame, ran || session_.running() ? room : Rect{room.x, room.y, right.right() - room.x, room.height});
  drawRunBar(frame, bar);
}

void MainWindow::drawPanels(Frame& frame, Rect room) {
  drawTopBar(frame, lessons_, room);
  room = room.inset(kGap);
  const Rect transport = room.takeBottom(100, kGap);
  const auto hasErrors = [&] { return session_.replay() != nullptr && session_.replay()->recording().hasErrors(); };
  const bool simple = session_.file().simple && !hasErrors() && frame.walk.shownFinding() == nullptr &&
                      frame.walk.selection().index() == 0;

  drawLeftColumn(frame, room.takeLeft(simple ? 560 : 478, kGap));
  stage_.drawTabs(frame, room);
  if (session_.showsProgram()) return drawProgram(frame, room, transport);
  if (!simple && !guide_.asking() && session_.replay() != nullptr && !frame.walk.explores() &&
      frame.walk.view != View::Marks) {
    Rect right = room.takeRight(284, kGap);
    const LaunchRecord& record = session_.replay()->record();
    const bool hasMore = !session_.replay()->recording().findings.empty() || !record.output.empty();
    // A selection needs the room more than the news that all is well.
    const float findings =
        hasMore                                     ? right.height *
                                                          (frame.walk.selection().index() == 0 || frame.walk.shownFinding() != nullptr ? 0.54F : 0.42F)
        : frame.walk.selection().index() != 0       ? 70
        : record.plainMilliseconds || record.hosted ? 220
                                                    : 180;
    if (session_.shows(lesson::Panel::Inspector) ||
        (frame.walk.selection().index() != 0 && frame.walk.shownFinding() == nullptr)) {
      inspector_.draw(frame, right.takeTop(right.height - findings - kGap, kGap));
    }
    drawFindingsPanel(frame, right);
  }
  stage_.draw(frame, room);
  Frame leading = frame.about(session_.comparison.leaderOf(frame.walk));
  transport_.draw(leading, transport);
}

}  // namespace warpwalk::ui
