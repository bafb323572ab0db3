// The part of MainWindow that says what each pane needs, and draws the panes where the layout puts them.
#include "trace/verdict.hpp"
#include "ui/panels/main_window.hpp"
#include "ui/scene/palette.hpp"
#include "ui/views/cost_gutter.hpp"

namespace warpwalk::ui {
namespace {

/// The left column holds lines of 50 letters. A first lesson has larger letters.
constexpr float kUsualColumnWidth = 468;
constexpr float kFirstLessonsColumnWidth = 506;
constexpr float kTabsHeight = 28;
constexpr float kSourceHeaderHeight = 30;
constexpr float kBottomBarHeight = 92;
constexpr float kLayoutButtonsWidth = 88;
constexpr float kSentenceBarHeight = 52;
constexpr float kLowestWholeView = 500;

/// Whether the run has a mistake or a warning.
bool needsAttention(const Recording* recording) {
  return recording != nullptr && standingOf(*recording) >= Standing::Doubtful;
}

}  // namespace

PaneUse MainWindow::useOfFindings(const Walk& walk) const {
  const ViewTraits& view = stage_.shownView().traits;
  const Recording* recording = walk.recording();
  if (recording == nullptr || guide_.asking()) return PaneUse::None;
  if (!view.hasTransportBar) {
    return recording->isProgram() && (!session_.runs.running() || session_.runs.showsPreview()) ? PaneUse::Useful
                                                                                                : PaneUse::None;
  }
  if (walk.replay() == nullptr) return PaneUse::None;

  // A wide view is about other runs than this one, and a first lesson is not told that all is well.
  const bool clean = standingOf(*recording) == Standing::Clean && walk.shownFinding() == nullptr;
  return view.wide || (session_.target.file().simple && clean) ? PaneUse::OnDemand : PaneUse::Useful;
}

PaneUse MainWindow::useOfInspector(const Walk& walk) const {
  const ViewTraits& view = stage_.shownView().traits;
  if (walk.replay() == nullptr || !view.hasTransportBar || guide_.asking()) return PaneUse::None;
  if (searches_) return PaneUse::Needed;

  // A tour's text may quote the inspector's figures.
  const bool isTouring = guide_.phase() == Guide::Phase::Touring && session_.target.shows(lesson::Panel::Inspector);
  if (isTouring && !view.wide) return PaneUse::Useful;

  // A finding selects its thread. That opens no inspector in the lessons before the one that explains it.
  const bool explained = session_.target.shows(lesson::Panel::Inspector) || walk.shownFinding() == nullptr;
  return hasSelection(walk) && explained && !view.wide ? PaneUse::Useful : PaneUse::OnDemand;
}

PaneUse MainWindow::useOfConsole(const Walk& walk) const {
  if (guide_.asking()) return PaneUse::None;
  const bool ran = walk.recording() != nullptr && walk.recording()->isProgram();
  if (stage_.shownView().traits.hasTransportBar) return ran ? PaneUse::OnDemand : PaneUse::None;
  return ran || session_.runs.running() ? PaneUse::Useful : PaneUse::None;
}

PaneNeeds MainWindow::needsOfPanes(const Walk& walk, Mode mode) const {
  PaneNeeds needs{.columnWidth = session_.target.file().simple ? kFirstLessonsColumnWidth : kUsualColumnWidth,
                  .lessonHeight = lesson_.wantedHeight(),
                  .sourceHeight = showsArguments_ ? canvas_.bounds().height : kSourceHeaderHeight + source_.height(),
                  .consoleShare = stage_.shownView().traits.wide ? 0.24F : 0.36F};

  // The arguments take the lesson's room as well as the source's.
  if (needs.lessonHeight > 0 && !showsArguments_) {
    needs.use[Pane::Lesson] = guide_.asking() ? PaneUse::Needed : PaneUse::Useful;
  }
  needs.use[Pane::Source] = source_.awaitsPaste() ? PaneUse::Needed : PaneUse::Useful;
  needs.use[Pane::Findings] = useOfFindings(walk);
  needs.use[Pane::Inspector] = useOfInspector(walk);
  needs.use[Pane::Console] = useOfConsole(walk);

  if (needs.use[Pane::Findings] != PaneUse::None) {
    const FindingsHeights heights = heightsOfFindings(canvas_, walk, session_.runs, columnWidth_);
    needs.leastFindingsHeight = heights.least;
    needs.fullFindingsHeight = heights.full;
  }

  // Without a recording, the stage has the room to show the error.
  if (session_.runs.failure.happened() && walk.recording() != nullptr) needs.errorHeight = 150;
  needs.aboveColumn = playlistPanelHeight(canvas_, session_.player, columnWidth_);
  if (mode == Mode::Live && !settings.hintSeen && !session_.runs.showsProgram()) needs.belowColumn = 88;
  return needs;
}

void MainWindow::drawHint(Rect rect) {
  canvas_.fill(rect, mix(canvas_.theme.panel, canvas_.theme.accent, 0.25F), kPanelRadius);
  rect = rect.inset(14, 10);
  if (canvas_.button(rect.takeRight(70, kGroupGap).takeBottom(30), "Got it")) settings.hintSeen = true;
  canvas_.clipped(rect.inset(0, -4), [&] {
    canvas_.paragraph(rect,
                      "New here? Press Step, and click any thread. Lessons has the whole course, and F1 "
                      "lists the keys.",
                      {Face::Plain, kSecondaryText, canvas_.theme.text});
  });
}

/// Draws the source's name at the left of `header`. If arguments are offered, it is one of two tabs.
void MainWindow::drawSourceTabs(const Walk& walk, Rect& header, bool offersArguments) {
  const std::string name = source_.title(walk);
  const float most = header.width - (offersArguments ? 206 : 110);
  const Rect tab =
      header.takeLeft(std::min(canvas_.widthOf(name, {Face::Plain, kCaptionText}) + 26, most), kControlGap);
  if (!offersArguments || canvas_.isExport()) {
    canvas_.text(tab.inset(4, 0), name, {Face::Plain, kCaptionText, canvas_.theme.faint}, kShrunkText);
    return;
  }

  if (canvas_.button(tab, name, !showsArguments_)) showsArguments_ = false;
  if (canvas_.button(header.takeLeft(92, kTightGap), "Arguments", showsArguments_,
                     "The kernel, the launch and the buffers")) {
    showsArguments_ = true;
  }
}

/// Names a key that matters at the moment, or else says what the numbers beside the source count.
void MainWindow::drawSourceRemark(Frame& frame, Rect header) {
  const auto remark = [&](const char* text) {
    canvas_.text(header.inset(4, 0), text, {Face::Plain, kCaptionText, canvas_.theme.faint, Align::Right}, kShrunkText);
  };
  if (session_.runs.awaitsRun()) return remark("Ctrl+Enter runs it");
  if (source_.hasKeyboard()) return remark("Esc to leave");
  if (frame.walk.replay() == nullptr || session_.runs.showsProgram() || guide_.asking()) return;

  const bool costsAreTaught = !session_.target.file().simple && session_.target.shows(lesson::Panel::Memory);
  if (!costsAreTaught && frame.walk.gutter() == Gutter::Threads) {
    canvas_.tooltipOver(header, [] { return "The number beside a line says how many threads are at it in this step"; });
    return remark("threads here");
  }
  drawGutterChoice(frame, header.takeRight(std::min(header.width, 124.0F)));
}

bool MainWindow::offersArguments(const Walk& walk) const {
  const bool callsSolve = walk.recording() != nullptr && walk.recording()->solveCall;
  const bool hasConstants = walk.recording() != nullptr && !walk.recording()->constants.empty();
  const bool hasArguments =
      !session_.target.isRecording() && (!session_.runs.isProgram() || callsSolve || hasConstants);
  return hasArguments && !guide_.asking() && (!session_.target.file().simple || showsArguments_);
}

/// Draws the source, or the arguments in its place.
void MainWindow::drawSourcePane(Frame& frame, Rect room) {
  canvas_.panel(room);
  Rect header = room.takeTop(kSourceHeaderHeight).inset(10, 0).moved({0, 7}).takeTop(26);
  drawSourceTabs(frame.walk, header, offersArguments(frame.walk));
  if (showsArguments_) {
    source_.dropKeyboard();
    arguments_.draw(frame, room);
  } else {
    drawSourceRemark(frame, header);
    source_.draw(frame, room);
  }
}

void MainWindow::drawTabRow(Frame& frame, Rect row, bool remindsOfFindings) {
  if (panes_.takesTurns()) panes_.drawTabs(canvas_, row);

  // Hiding the findings must not hide that there are some.
  if (remindsOfFindings) {
    const Recording& recording = *frame.walk.recording();
    const std::string verdict = headlineOf(recording);
    const TextStyle style{Face::Bold, kNoteText, verdictColour(canvas_.theme, recording), Align::Centre};
    const Rect chip = row.takeRight(std::min(canvas_.widthOf(verdict, style) + 20, row.width / 2), kControlGap);
    const Interaction use = canvas_.control(chip, "verdict");
    canvas_.fill(chip, mix(canvas_.theme.panel, style.colour, use.hovered ? 0.28F : 0.16F), kButtonRadius);
    canvas_.text(chip.inset(6, 0), verdict, style, kShrunkText);
    if (use.clicked) panes_.show(Pane::Findings);
  }

  const ViewKind before = frame.walk.view;
  if (stage_.hasTabs() && !canvas_.isExport() && stage_.drawTabs(frame, row)) session_.target.showsAllPanels = true;
  if (frame.walk.view != before) panes_.bringToFront(std::nullopt);
}

void MainWindow::drawStage(Frame& frame, Rect rect) {
  canvas_.noteTarget("stage", rect);

  // A picture with a camera fits any height, and takes the wheel. Other views scroll if they have too little.
  View& view = stage_.shownView();
  const bool fits = rect.height >= kLowestWholeView || view.traits.needs == ViewNeeds::Nothing ||
                    view.camera() != nullptr || frame.walk.replay() == nullptr;
  if (fits) return stage_.draw(frame, rect);

  canvas_.surface().scrolling("stage", rect, [&] {
    const Rect whole{rect.x, rect.y - canvas_.surface().scrollOffset(), rect.width - kScrollbarWidth, kLowestWholeView};
    stage_.draw(frame, whole);
    return whole.bottom();
  });
}

void MainWindow::drawBottomBar(Frame& frame, Rect bar, Mode mode) {
  if (mode == Mode::Live && !panes_.takesTurns()) {
    const Rect corner = bar.takeRight(kLayoutButtonsWidth, kPaneGap);
    canvas_.panel(corner);
    panes_.drawButtons(canvas_, corner.inset(8, 12));
  }
  if (!stage_.shownView().traits.hasTransportBar) return runBar_.draw(frame, bar);

  // Beside a pinned run, the bar steps through whichever of the two is longer.
  Frame leading = frame.about(session_.comparison.leaderOf(frame.walk));
  drawTransportBar(leading, session_.target, guide_, bar);
}

/// Draws the panes in the order in which Tab goes through their fields.
void MainWindow::drawPanes(Frame& frame, const PaneLayout& layout) {
  const Walk& walk = frame.walk;
  if (!layout.belowColumn.isEmpty()) drawHint(layout.belowColumn);
  if (!layout.aboveColumn.isEmpty()) drawPlaylistPanel(frame, session_.player, dialogs_, layout.aboveColumn);
  if (!layout.error.isEmpty()) errorPanel_.draw(frame, layout.error);

  if (layout.shows(Pane::Lesson)) {
    lesson_.draw(frame, layout.panes[Pane::Lesson]);
  } else if (!showsArguments_) {
    lesson_.measure(frame);
  }
  if (layout.shows(Pane::Source)) {
    drawSourcePane(frame, layout.panes[Pane::Source]);
  } else {
    source_.dropKeyboard();
  }

  // A click in the panes above may have opened something else, which has no recording yet.
  if (layout.shows(Pane::Inspector) && useOfInspector(walk) != PaneUse::None) {
    inspector_.draw(frame, layout.panes[Pane::Inspector]);
  }
  if (layout.shows(Pane::Findings) && useOfFindings(walk) != PaneUse::None) {
    const Finding* before = walk.shownFinding();
    columnWidth_ = layout.panes[Pane::Findings].width;
    drawFindingsPanel(frame, session_.target, session_.runs, layout.panes[Pane::Findings]);
    if (walk.shownFinding() != before) panes_.bringToFront(std::nullopt);
  }
  if (layout.shows(Pane::Console)) output_.draw(frame, layout.panes[Pane::Console]);
}

void MainWindow::drawPanels(Frame& frame, Rect room, Mode mode) {
  const TopBarPlaces places = drawTopBar(frame, session_, guide_, dialogs_, lessons_, showsLaunchControls_, room);
  if (canvas_.button(places.view, "View")) openMenu(canvas_, "view");
  drawMenu(canvas_, "view", places.view, [this] { return viewMenu(); });
  if (canvas_.button(places.present, "Present", false, "Fill the screen, with large text for a projector (F5)")) {
    presenting = true;
  }
  room = room.inset(kPaneGap);
  const Rect bottomBar = room.takeBottom(canvas_.isExport() ? kSentenceBarHeight : kBottomBarHeight, kPaneGap);

  const Walk& walk = frame.walk;
  if (!offersArguments(walk)) showsArguments_ = false;
  PaneNeeds needs = needsOfPanes(walk, mode);
  const bool isCurrent = !session_.runs.failure.happened() && !session_.runs.awaitsRun();
  const bool hasFindings =
      isCurrent && needs.use[Pane::Findings] == PaneUse::Useful && needsAttention(walk.recording());
  const bool hidesFindings = hasFindings && !findingsWereShown_;
  if (stage_.hasTabs() || takesTurns(room)) needs.tabsHeight = canvas_.controlRoom(kTabsHeight);
  if (hidesFindings) needs.tabsHeight = kTabsHeight;
  const PaneLayout layout = panes_.arrange(needs, room);
  findingsWereShown_ = layout.shows(Pane::Findings) || !hasFindings;

  if (mode == Mode::Live) panes_.drawEdges(canvas_);
  if (!layout.tabs.isEmpty()) drawTabRow(frame, layout.tabs, hidesFindings && walk.recording() != nullptr);
  drawPanes(frame, layout);
  if (!layout.stage.isEmpty()) drawStage(frame, layout.stage);
  drawBottomBar(frame, bottomBar, mode);
}

bool MainWindow::showsOnlyPicture() const {
  // A prediction cannot be answered without its question, nor a kernel pasted without the editor.
  return session_.place.panes.pictureOnly && !guide_.asking() && !source_.awaitsPaste();
}

void MainWindow::drawPictureAlone(Frame& frame, Rect room, Mode mode) {
  source_.dropKeyboard();
  panes_.follow(frame.presenting ? presentation_.needs(searches_) : needsOfPanes(frame.walk, mode), {});
  frame.withoutMenus = mode == Mode::Still;
  room = room.inset(kPaneGap);
  canvas_.panel(room);

  // A program that runs, or waits to be run, needs its bar.
  const bool hasSteps = stage_.shownView().traits.hasTransportBar && frame.walk.replay() != nullptr;
  const bool needsRunBar =
      !hasSteps && session_.runs.isProgram() && (session_.runs.running() || session_.runs.awaitsRun());
  Rect bar = room.takeBottom(needsRunBar ? kBottomBarHeight : kSentenceBarHeight);
  drawStage(frame, room);

  if (mode == Mode::Live && canvas_.button(bar.takeRight(86).takeBottom(kSentenceBarHeight).inset(10, 11), "Panes",
                                           false, "Bring the panes back (Alt+P or Escape)")) {
    panes_.setPictureOnly(false);
  }
  if (needsRunBar) runBar_.draw(frame, bar);
  if (!hasSteps || frame.walk.replay() == nullptr) return;

  Walk& leader = session_.comparison.leaderOf(frame.walk);
  if (mode == Mode::Live && !frame.presenting) {
    if (canvas_.button(bar.takeRight(60, kTightGap).inset(0, 11), "Step", true, "One step forward (Right arrow)")) {
      leader.forward();
    }
    if (canvas_.button(bar.takeRight(60).inset(0, 11), "Back", false, "One step back (Left arrow)")) leader.back();
  }
  presentation_.drawSentence(frame, bar.inset(8, 2));
}

}  // namespace warpwalk::ui
