// The part of MainWindow that takes the keyboard.
#include <utility>

#include "ui/panels/main_window.hpp"
#include "ui/state/clicker.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kZoomForAKey = 1.6F;

/// `leader` is the walk that the keys step through. It is another walk only beside a pinned run that is longer.
void takeSteppingKeys(const Input& input, Walk& walk, Walk& leader) {
  Playback& playback = leader.playback;
  if (input.holds(Modifier::Shift)) {
    const uint32_t leap = std::max(playback.lastStep() / 10, 1U);
    if (input.pressed(Key::Right)) playback.seek(playback.step() + leap);
    if (input.pressed(Key::Left)) playback.seek(playback.step() - std::min(leap, playback.step()));
    if (input.pressed(Key::B)) playback.previousBarrier();
  } else {
    if (input.pressed(Key::Right)) leader.forward();
    if (input.pressed(Key::Left)) leader.back();
    if (input.pressed(Key::B)) playback.nextBarrier();
  }

  const SkipDirection direction = input.holds(Modifier::Shift) ? SkipDirection::Back : SkipDirection::Forward;
  if (input.pressed(Key::E)) leader.skipPhase(direction);
  if (input.pressed(Key::S)) leader.skipLoop(direction);

  if (input.pressed(Key::Home)) playback.seek(0);
  if (input.pressed(Key::End)) playback.seek(kNone);
  if (input.pressed(Key::N)) walk.runToNextAccess();
  if (input.pressed(Key::A)) walk.setFollowing(!walk.following());
  if (input.pressedAfresh(Key::Space)) playback.togglePlaying();

  // These go by character, since keyboards differ in where they are.
  for (const char32_t character : input.typed) {
    if (character == '+' || character == '=') playback.changeSpeed(1);
    if (character == '-') playback.changeSpeed(-1);
    if (character == '[') walk.showLaunch(walk.replay()->launchIndex() - 1);
    if (character == ']') walk.showLaunch(walk.replay()->launchIndex() + 1);
  }
}

/// Page Down and Page Up, which a presenter's clicker sends, go from stop to stop, or else from step to step.
void takeClickerKeys(const Input& input, Session& session, Guide& guide, bool presenting) {
  const bool forward = input.pressed(Key::PageDown);
  if (!forward && !input.pressed(Key::PageUp)) return;
  if (hasStops(session, guide, presenting)) return forward ? clickForward(session, guide) : clickBack(session, guide);
  if (session.runs.showsProgram()) return;

  Walk& leader = session.comparison.leaderOf(session.walk);
  return forward ? leader.forward() : leader.back();
}

/// Lets a presenter's clicker move through a view that has keys of its own.
Input withClickerAsArrows(Input input) {
  if (input.pressed(Key::PageDown)) input.presses.add(Key::Right);
  if (input.pressed(Key::PageUp)) input.presses.add(Key::Left);
  return input;
}

/// Wraps around to the first finding after the last.
void showNextFinding(Walk& walk) {
  const std::vector<Finding>& findings = walk.recording()->findings;
  if (findings.empty()) return;
  const Finding* shown = walk.shownFinding();
  walk.showFinding(shown != nullptr ? (shown - findings.data() + 1) % findings.size() : 0);
}

/// T begins the tour or goes to its next stop, and Shift+T goes to the stop before.
size_t stopForTourKey(const Input& input, const Guide& guide) {
  if (guide.phase() != Guide::Phase::Touring) return 0;
  return input.holds(Modifier::Shift) ? std::max<size_t>(guide.stop(), 1) - 1 : guide.stop() + 1;
}

void takeZoomKeys(const Canvas& canvas, Camera& camera) {
  const Input& input = canvas.input();
  const Point centre = canvas.pointer().value_or(camera.viewport().centre());
  if (input.pressed(Key::F)) camera.fit();
  if (input.pressed(Key::Up)) {
    camera.zoomBy(kZoomForAKey, centre);
  } else if (input.pressed(Key::Down)) {
    camera.zoomBy(1 / kZoomForAKey, centre);
  }
}

}  // namespace

void MainWindow::takeWindowKeys(const Input& input) {
  if (canvas_.surface().anyPopupOpen() || fields_.hasKeyboard()) return;
  if (input.pressedAfresh(Key::F5)) {
    presenting = !presenting;
    source_.dropKeyboard();
  }
  if (input.pressed(Key::F1)) dialogs_.showShortcuts();
  if (input.holdsCommand()) return takeCommandKeys(input);
  if (input.holds(Modifier::Alt) && !input.holds(Modifier::Control)) return panes_.takeKeys(input);
  if (!source_.hasKeyboard()) takePlainKeys(input);
}

/// Takes the keys that go with Ctrl.
void MainWindow::takeCommandKeys(const Input& input) {
  const bool shift = input.holds(Modifier::Shift);
  if (input.pressed(Key::O)) dialogs_.open();
  if (input.pressed(Key::S) && shift) dialogs_.saveAs();
  if (input.pressed(Key::S) && !shift) dialogs_.save();
  if (input.pressed(Key::Enter)) session_.navigator.reload();
  if (input.pressed(Key::E)) dialogs_.exportView();
  if (input.pressed(Key::D)) addStop();
  if (input.pressed(Key::T)) settings.light = !settings.light;
  if (input.pressed(Key::Plus)) settings.changeTextSize(1);
  if (input.pressed(Key::Minus)) settings.changeTextSize(-1);

  // The editor takes these itself while it has the keyboard.
  if (source_.hasKeyboard()) return;
  if (input.pressed(Key::V)) pasteKernel(canvas_.surface(), session_.navigator);
  if (input.pressed(Key::Z) && shift) session_.document.buffer.redo();
  if (input.pressed(Key::Z) && !shift) session_.document.buffer.undo();
}

/// Takes the keys that are commands only while nothing is being typed.
void MainWindow::takePlainKeys(const Input& input) {
  Walk& walk = session_.walk;
  if (input.pressed(Key::L)) {
    panes_.setPictureOnly(false);
    lessons_.open();
  }
  if (input.pressed(Key::R)) session_.navigator.reload();
  if (input.pressedAfresh(Key::K)) session_.shrinker.toggle();
  if (input.pressedAfresh(Key::Tab)) {
    showsLaunchControls_ = true;
    fields_.beginNext();
  }
  const bool selects = walk.view == ViewKind::Timeline ? walk.pickedItem() != kNone : hasSelection(walk);
  if (input.pressed(Key::Escape) && !selects && !std::exchange(searches_, false)) {
    if (!presenting) panes_.setPictureOnly(false);
    presenting = false;
  }
  if (input.pressed(Key::Backspace)) returnToStop(session_, guide_);
  takeClickerKeys(input, session_, guide_, presenting);

  if (walk.recording() == nullptr) return;
  if (input.pressed(Key::M) && !guide_.asking()) showNextFinding(walk);
  stage_.takeKeys(hasStops(session_, guide_, presenting) ? input : withClickerAsArrows(input));
  if (walk.replay() != nullptr && !session_.runs.showsProgram()) takeLaunchKeys(input);
  if (input.pressed(Key::T) && !guide_.asking() && !session_.target.file().tour.empty()) {
    guide_.goToStop(stopForTourKey(input, guide_));
  }
}

/// Takes the keys that are about the launch that is shown.
void MainWindow::takeLaunchKeys(const Input& input) {
  Walk& walk = session_.walk;
  if (!guide_.asking()) takeSteppingKeys(input, walk, session_.comparison.leaderOf(walk));

  if (input.pressed(Key::G) && !guide_.asking() && session_.target.shows(lesson::Panel::Inspector)) {
    searches_ = true;
    panes_.setPictureOnly(false);
    fields_.begin(kFindField);
  }
  if (input.pressed(Key::Escape)) {
    walk.select({});
    walk.hideFinding();
  }
  if (Camera* camera = stage_.shownView().camera()) takeZoomKeys(canvas_, *camera);
}

}  // namespace warpwalk::ui
