#include "ui/panels/main_window.hpp"

#include <fmt/format.h>

#include "base/platform.hpp"
#include "ui/state/source_actions.hpp"

namespace warpwalk::ui {
namespace {

/// The panels fit into no less than this, which is the window with the largest text.
constexpr Point kTightestLayout{800, 450};

}  // namespace

MainWindow::MainWindow(Session& session, Settings chosen)
    : settings(chosen),
      session_(session),
      guide_(session),
      guideLink_{.asking = [this] { return guide_.asking(); },
                 .answer = [this](const Selection& clicked) { guide_.answer(clicked); },
                 .noteMarks = [this](bool passed) { guide_.noteMarks(passed); }},
      dialogs_(session),
      lessons_(session.target, session.navigator, dialogs_),
      launchFields_(session.target, session.document, session.runs),
      lesson_(
          {session.target, session.document, session.autosave, session.runs, session.navigator, guide_, launchFields_}),
      arguments_(session.target, session.runs, launchFields_, dialogs_),
      source_(session.target, session.document, session.runs, guide_),
      errorPanel_(session.target, session.runs, session.navigator, [&session] { defineMissingNames(session); }),
      stage_(session.walk, {session.target, session.comparison, session.runs, session.navigator, session.explorer,
                            guideLink_, errorPanel_, session.shrinker}),
      inspector_(session.target, session.runs),
      output_(session.runs),
      runBar_(session.target, session.document, session.runs, session.navigator),
      panes_(session.place, settings.panes),
      presentation_({session, guide_, lessons_, source_, stage_, output_, inspector_, panes_}) {}

std::string MainWindow::title() const {
  std::string text = session_.target.file().title;
  if (session_.document.edited()) text += " (edited)";

  const Walk& walk = session_.walk;
  if (walk.replay() != nullptr && !session_.runs.failure.happened() && !session_.runs.showsProgram()) {
    text += fmt::format(" - step {} of {}", walk.step(), walk.playback.lastStep());
  }
  return text + " - warpwalk";
}

std::string MainWindow::mistake() const {
  for (const std::string& error : {guide_.mistake(), session_.explorer.ordersError(), session_.explorer.cardError(),
                                   session_.explorer.sweepError()}) {
    if (!error.empty()) return error;
  }
  return "";
}

Point MainWindow::smallestSize(Point pixels) const {
  if (presenting) return kPresentationSize;
  const float textScale = real(settings.textPercent) / 100;
  if (!pixelsPerUnit) return kSmallestWindow * (100 / real(settings.textPercent));
  return pixels * (1 / std::min(*pixelsPerUnit * textScale, scaleFor(pixels, kTightestLayout)));
}

void MainWindow::beginFrame(Surface& surface, FrameSetup setup, Point smallest) {
  setup.scale = scaleFor(setup.pixels, smallest);
  canvas_.smallestText = smallest == kPresentationSize ? kSmallestPresentedText : 0;
  canvas_.beginFrame(surface, setup, themeOf(settings.light));
}

void MainWindow::drawContent(float seconds, Mode mode) {
  session_.walk.playback.animates = !settings.reducedMotion;
  session_.update(seconds);
  guide_.update();

  // The keys may end or begin a presentation, but this frame has been scaled already, so that waits for the next.
  const bool presents = presenting;
  if (mode == Mode::Live) takeWindowKeys(canvas_.input());
  updateHighlight();

  Rect window = canvas_.bounds();
  if (mode == Mode::Still) paintStopCaption(canvas_, session_.player, window);
  Frame frame{canvas_, fields_, session_.walk, highlight_, isHovering(), seconds, presents};
  if (showsOnlyPicture()) {
    drawPictureAlone(frame, window, mode);
  } else if (!presents) {
    drawPanels(frame, window, mode);
  } else if (presentation_.draw(frame, window, searches_, mode == Mode::Live)) {
    presenting = false;
  }
  if (mode == Mode::Live) dialogs_.draw(canvas_, fields_, window);

  fields_.endFrame();
  searches_ = searches_ && (fields_.hasKeyboard() || inspector_.hasComplaint());
  keepHover(frame.hover);
  unsettled_ = frame.unsettled;
  canvas_.endFrame();
}

void MainWindow::keepHover(const Hover& hover) {
  // Hovering would give a prediction away, and right after the click it would hide the marked answer.
  const Point pointer = canvas_.input().mouse.position;
  if (guide_.asking() || pointerAtPrediction_ == pointer) {
    pointerAtPrediction_ = pointer;
    hover_ = {};
  } else {
    pointerAtPrediction_.reset();
    hover_ = hover;
  }
}

void MainWindow::drawFrame(Surface& surface, Point pixels, float seconds, FrameLog* log) {
  canvas_.log = log;
  beginFrame(surface, {.pixels = pixels, .seconds = seconds}, smallestSize(pixels));
  drawContent(seconds, Mode::Live);
}

void MainWindow::drawStill(Surface& surface, Point pixels, float seconds) {
  canvas_.log = nullptr;
  beginFrame(surface, {.pixels = pixels, .seconds = seconds, .takesInput = false}, smallestSize(pixels));
  drawContent(seconds, Mode::Still);
}

bool MainWindow::drawProgress(Surface& surface, Point pixels, std::string_view words, float share) {
  beginFrame(surface, {.pixels = pixels, .seconds = 0.1F}, kSmallestWindow);
  const Rect window = canvas_.bounds();
  Rect room{window.centre().x - 340, window.centre().y - 90, 680, 180};
  canvas_.panel(room);
  room = room.inset(24, 20);

  canvas_.text(room.takeTop(30, 16), words, {Face::Bold, kTitleText, canvas_.theme.text}, kLabelText);
  Rect bar = room.takeTop(22);
  canvas_.fill(bar, canvas_.theme.well, kFieldRadius);
  canvas_.fill(bar.takeLeft(bar.width * share), canvas_.theme.accent, kFieldRadius);
  canvas_.text(room.takeBottom(30), "Escape cancels it.", {Face::Plain, kDetailText, canvas_.theme.faint});

  const bool cancelled = canvas_.input().pressed(Key::Escape);
  canvas_.endFrame();
  return !cancelled;
}

void MainWindow::addStop() {
  const bool atTourStop = guide_.phase() == Guide::Phase::Touring && !guide_.strayed();
  dialogs_.addStop(atTourStop ? session_.target.file().tour[guide_.stop()].text : "");
}

Menu MainWindow::viewMenu() {
  const auto unlessBrowsers = [](const char* keys) { return kInBrowser ? "" : keys; };
  std::vector<MenuItem> items{
      {.label = "Present", .note = unlessBrowsers("F5"), .action = [this] { presenting = true; }},
      {.label = "Add as stop", .note = "Ctrl+D", .action = [this] { addStop(); }},
      {.label = settings.light ? "Dark theme" : "Light theme",
       .note = unlessBrowsers("Ctrl+T"),
       .action = [this] { settings.light = !settings.light; }},
      {.label = "Larger text",
       .note = fmt::format("now {}%{}", settings.textPercent, unlessBrowsers("; Ctrl++")),
       .action = [this] { settings.changeTextSize(1); }},
      {.label = "Smaller text", .note = unlessBrowsers("Ctrl+-"), .action = [this] { settings.changeTextSize(-1); }},
      {.label = settings.reducedMotion ? "Full motion" : "Reduced motion",
       .action = [this] { settings.reducedMotion = !settings.reducedMotion; }},
      {.label = "Keys", .note = "F1", .action = [this] { dialogs_.showShortcuts(); }}};
  std::ranges::move(panes_.menuItems(), std::back_inserter(items));
  return {std::move(items)};
}

void MainWindow::updateHighlight() {
  const Walk& walk = session_.walk;
  if (walk.replay() == nullptr) return;
  if (highlightFor_.version != walk.version()) hover_ = {};

  // A hover highlights what belongs with it in the whole launch, and a selection only up to the current step.
  HighlightKey wanted{walk.version(), hover_, walk.playback.lastStep()};
  if (!isHovering()) {
    wanted.subject = std::visit([](auto selected) { return Hover(selected); }, walk.selection());
    wanted.lastStep = walk.step();
  }

  if (highlightFor_ == wanted) return;
  highlightFor_ = wanted;
  highlight_ = Highlight(*walk.replay(), wanted.subject, wanted.lastStep);
}

}  // namespace warpwalk::ui
