#include "ui/panels/main_window.hpp"

#include <fmt/format.h>

#include <utility>

#include "trace/verdict.hpp"
#include "ui/panels/presentation.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/error_panel.hpp"

namespace warpwalk::ui {
namespace {

/// What the widest views need by themselves.
constexpr Point kPictureSize{1060, 596};

/// How much of the right column's height the findings get below the inspector.
float heightOfFindings(const Walk& walk, bool clean, float column) {
  const LaunchRecord& record = walk.replay()->record();
  const bool selected = walk.selection().index() != 0;
  const bool hasMore = !clean || !walk.replay()->recording().findings.empty() || !record.output.empty();
  if (hasMore) return column * (!selected || walk.shownFinding() != nullptr ? 0.54F : 0.42F);

  // A selection needs the room more than the news that all is well.
  if (selected) return 70;
  return record.plainMilliseconds || record.hosted ? 220 : 180;
}

}  // namespace

std::string MainWindow::title() const {
  const Playback& playback = session_.walk.playback;
  const std::string step = fmt::format(" - step {} of {}", playback.step(), playback.lastStep());
  return fmt::format(
      "{}{}{} - warpwalk", session_.target.file().title, session_.document.edited() ? " (edited)" : "",
      session_.walk.replay() != nullptr && !session_.runs.failure.happened() && !session_.runs.showsProgram() ? step
                                                                                                              : "");
}

std::string MainWindow::mistake() const {
  for (const std::string& error : {guide_.mistake(), session_.explorer.ordersError(), session_.explorer.cardError(),
                                   session_.explorer.sweepError()}) {
    if (!error.empty()) return error;
  }
  return "";
}

Point MainWindow::smallestSize() const {
  return presenting ? kPresentationSize : kSmallestWindow * (100 / real(settings.textPercent));
}

void MainWindow::beginFrame(Surface& surface, FrameSetup setup, Point smallest) {
  setup.scale = scaleFor(setup.pixels, smallest);
  canvas_.smallestText = smallest == kPresentationSize ? kSmallestPresentedText : 0;
  canvas_.beginFrame(surface, setup, themeOf(settings.light));
}

void MainWindow::drawContent(Content content, float seconds, bool live) {
  const Rect window = canvas_.bounds();
  session_.walk.playback.animates = !settings.reducedMotion;
  session_.update(seconds);
  guide_.update();
  // The keys may end or begin a presentation, whose size the next frame will have.
  const bool presents = presenting && content == Content::All;
  if (live) takeWindowKeys(canvas_.input());
  updateHighlight();
  Frame frame{canvas_, fields_, session_, session_.walk, guide_, highlight_, hover_.index() != 0, seconds, presents};
  if (content == Content::Picture) {
    frame.inPage = true;
    stage_.draw(frame, window);
  } else if (!presents) {
    drawPanels(frame, window, live);
  } else if (drawPresentation(frame, lessons_, source_, stage_, output_, window)) {
    presenting = false;
  }
  if (live) dialogs_.draw(canvas_, fields_, window);
  fields_.endFrame();
  // Hovering would give a prediction away, and right after the click it would hide the marked answer.
  const Point pointer = canvas_.input().mouse.position;
  if (guide_.asking() || pointerAtPrediction_ == pointer) {
    pointerAtPrediction_ = pointer;
    hover_ = {};
  } else {
    pointerAtPrediction_.reset();
    hover_ = frame.hover;
  }
  unsettled_ = frame.unsettled;
  canvas_.endFrame();
}

void MainWindow::drawFrame(Surface& surface, Point pixels, float seconds, FrameLog* log) {
  canvas_.log = log;
  beginFrame(surface, {.pixels = pixels, .seconds = seconds}, smallestSize());
  drawContent(Content::All, seconds, true);
}

void MainWindow::drawStill(Surface& surface, Point pixels, Content content, float seconds) {
  canvas_.log = nullptr;
  beginFrame(surface, {.pixels = pixels, .seconds = seconds, .takesInput = false},
             content == Content::Picture ? kPictureSize : smallestSize());
  drawContent(content, seconds, false);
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
  const bool describes = guide_.phase() == Guide::Phase::Touring && !guide_.strayed();
  dialogs_.addStop(describes ? session_.target.file().tour[guide_.stop()].text : "");
}

Menu MainWindow::viewMenu() {
  std::vector<MenuItem> items{
      {.label = "Present", .note = "F5", .action = [this] { presenting = true; }},
      {.label = "Add as stop", .note = "Ctrl+D", .action = [this] { addStop(); }},
      {.label = settings.light ? "Dark theme" : "Light theme",
       .note = "Ctrl+T",
       .action = [this] { settings.light = !settings.light; }},
      {.label = "Larger text",
       .note = fmt::format("now {}%; Ctrl++", settings.textPercent),
       .action = [this] { settings.changeTextSize(1); }},
      {.label = "Smaller text", .note = "Ctrl+-", .action = [this] { settings.changeTextSize(-1); }},
      {.label = settings.reducedMotion ? "Full motion" : "Reduced motion",
       .action = [this] { settings.reducedMotion = !settings.reducedMotion; }},
      {.label = "Keys", .note = "F1", .action = [this] { dialogs_.showShortcuts(); }}};
  return {std::move(items)};
}

void MainWindow::drawHint(Rect rect) {
  canvas_.fill(rect, mix(canvas_.theme.panel, canvas_.theme.accent, 0.25F), kPanelRadius);
  rect = rect.inset(14, 10);
  if (canvas_.button(rect.takeRight(70, kGroupGap).takeBottom(30), "Got it")) settings.hintSeen = true;
  canvas_.paragraph(rect,
                    "New here? Press Step, and click any thread. Lessons has the whole course, and F1 "
                    "lists the keys.",
                    {Face::Plain, kSecondaryText, canvas_.theme.text});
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
  if (session_.runs.failure.happened() && frame.walk.recording() != nullptr)
    drawErrorPanel(frame, room.takeBottom(150, kSectionGap));
  const bool hasArguments = !session_.target.isRecording() && !session_.runs.isProgram() && !guide_.asking() &&
                            (!session_.target.file().simple || showsArguments_);
  showsArguments_ = showsArguments_ && hasArguments;
  if (!showsArguments_) lesson_.draw(frame, room);
  canvas_.panel(room);
  Rect header = room.takeTop(32).inset(10, 0).moved({0, 7}).takeTop(26);
  const std::string name = source_.title(frame);
  const Rect tab = header.takeLeft(
      std::min(canvas_.widthOf(name, {Face::Plain, kCaptionText}) + 26, header.width - 232), kControlGap);
  if (!hasArguments) canvas_.text(tab.inset(4, 0), name, {Face::Plain, kCaptionText, canvas_.theme.faint}, kShrunkText);
  if (hasArguments && canvas_.button(tab, name, !showsArguments_)) showsArguments_ = false;
  if (hasArguments &&
      canvas_.button(header.takeLeft(96), "Arguments", showsArguments_, "The kernel, the launch and the buffers")) {
    showsArguments_ = true;
  }
  if (showsArguments_) {
    source_.dropKeyboard();
    return drawArgumentsPanel(frame, dialogs_, kernels_, room);
  }
  const char* remark = session_.runs.awaitsRun() ? "Ctrl+Enter runs it"
                       : source_.hasKeyboard()   ? "Esc to leave"
                                                 : nullptr;
  const bool counts = session_.walk.replay() != nullptr && !session_.runs.showsProgram() && !guide_.asking();
  if (remark == nullptr && counts &&
      ((!session_.target.file().simple && session_.target.shows(lesson::Panel::Memory)) ||
       frame.walk.gutter() != Gutter::Threads)) {
    drawGutterChoice(frame, header.takeRight(124));
  } else if (remark != nullptr || counts) {
    canvas_.text(header.inset(4, 0), remark != nullptr ? remark : "threads here",
                 {Face::Plain, kCaptionText, canvas_.theme.faint, Align::Right}, kShrunkText);
  }
  source_.draw(frame, room);
}

void MainWindow::drawProgram(Frame& frame, Rect room, Rect bar) {
  Rect right = room.takeRight(440, kSectionGap);
  const Recording* recording = frame.walk.recording();
  const bool ran = recording != nullptr && recording->isProgram();
  if (ran && !session_.runs.running()) {
    drawFindingsPanel(frame, right.takeBottom(recording->findings.empty() ? 166 : right.height * 0.45F, kSectionGap));
  }
  if (ran || session_.runs.running()) output_.draw(frame, right);
  stage_.draw(frame, ran || session_.runs.running() ? room : Rect{room.x, room.y, right.right() - room.x, room.height});
  drawRunBar(frame, bar);
}

/// Draws the inspector above the findings. `clean` is true if the run has no mistake and no warning.
void MainWindow::drawSidePanels(Frame& frame, Rect room, bool clean) {
  const bool inspects = frame.walk.selection().index() != 0 && frame.walk.shownFinding() == nullptr;
  if (session_.target.shows(lesson::Panel::Inspector) || inspects) {
    const float findings = heightOfFindings(frame.walk, clean, room.height);
    inspector_.draw(frame, room.takeTop(room.height - findings - kSectionGap, kSectionGap));
  }
  drawFindingsPanel(frame, room);
}

void MainWindow::drawPanels(Frame& frame, Rect room, bool live) {
  const Rect viewButton = drawTopBar(frame, dialogs_, lessons_, room);
  if (canvas_.button(viewButton, "View")) openMenu(canvas_, "view");
  drawMenu(canvas_, "view", viewButton, [this] { return viewMenu(); });
  room = room.inset(kSectionGap);
  const Rect transport = room.takeBottom(100, kSectionGap);
  const bool clean =
      session_.walk.replay() == nullptr || standingOf(session_.walk.replay()->recording()) == Standing::Clean;
  const bool simple = session_.target.file().simple && clean && frame.walk.shownFinding() == nullptr &&
                      frame.walk.selection().index() == 0;

  Rect left = room.takeLeft(simple ? 560 : 478, kSectionGap);
  if (live && !settings.hintSeen) drawHint(left.takeBottom(88, kSectionGap));
  if (session_.player.playlist) drawPlaylistBar(frame, dialogs_, left.takeTop(40, kSectionGap));
  drawLeftColumn(frame, left);

  stage_.drawTabs(frame, room);
  const ViewTraits& view = stage_.shownView(session_).traits;
  if (!view.hasTransportBar) return drawProgram(frame, room, transport);
  if (!view.wide && !simple && !guide_.asking() && session_.walk.replay() != nullptr) {
    drawSidePanels(frame, room.takeRight(284, kSectionGap), clean);
  }
  stage_.draw(frame, room);
  Frame leading = frame.about(session_.comparison.leaderOf(frame.walk));
  drawTransportBar(leading, transport);
}

}  // namespace warpwalk::ui
