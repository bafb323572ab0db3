#include "ui/views/stage.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/views/error_panel.hpp"
#include "ui/views/launch_header.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

/// A run that takes longer than this dims the picture. Dimming for a shorter one would only flicker.
constexpr float kSecondsBeforeDimming = 0.15F;

/// Returns whether the tab was clicked.
bool drawTab(const Canvas& canvas, Rect& row, const char* title, const char* hint, bool current) {
  return canvas.button(row.takeLeft(canvas.buttonWidth(title) - 24, kControlGap), title, current, hint);
}

void drawViewTab(Frame& frame, Rect& row, const ViewTraits& view) {
  if (drawTab(frame.canvas, row, view.title, view.hint, frame.walk.view == view.kind)) frame.walk.view = view.kind;
}

void drawWithoutLaunch(Frame& frame, Rect rect) {
  const Session& session = frame.session;
  if (session.runs.failure.happened()) return drawErrorPanel(frame, rect);
  frame.canvas.panel(rect);
  frame.canvas.notice(rect, session.runs.running() ? "Compiling and running…"
                                                   : "The picture appears here as soon as there is a kernel.");
}

/// Stands in for the picture of a launch whose steps were not kept.
void drawUnkeptLaunch(Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const uint32_t launch = frame.walk.replay()->launchIndex();
  const bool asked = session.target.request.focus.launch == launch && !session.target.isRecording();

  room = room.inset(60, 0);
  room.takeTop(room.height / 3);
  canvas.paragraph(room,
                   asked ? "This launch was checked, but its buffers are too large to keep. Run the program on a "
                           "smaller problem to see its threads."
                         : "This launch was checked, but its steps were not kept: the recording had no room for them.",
                   {Face::Plain, kLeadText, canvas.theme.text}, 16);
  if (asked || session.target.isRecording()) return;
  if (canvas.button(room.takeTop(36).takeLeft(200), "Record this launch", true, "Runs the program again")) {
    session.runs.recordAgain({launch});
  }
}

}  // namespace

Stage::Stage() {
  for (ViewFactory* make : kViewFactories) views_.push_back(make());
}

View& Stage::shownView(const Session& session) const {
  for (const auto& view : views_) {
    if (view->isShown(session)) return *view;
  }
  return **std::ranges::find(views_, kDefaultView, [](const auto& view) { return view->traits.kind; });
}

bool Stage::isZoomed(const Session& session) const {
  const Camera* camera = shownView(session).camera();
  return camera != nullptr && camera->zoom() > 1;
}

void Stage::takeKeys(const Input& input, Session& session, const Guide& guide) const {
  // Another view could give the answer to a prediction away.
  const bool takesDigits = session.runs.showsProgram() || !guide.asking();
  for (const auto& view : views_) {
    const char32_t digit = view->traits.digit;
    if (takesDigits && digit != 0 && input.typed.find(digit) != std::u32string::npos) {
      session.walk.view = view->traits.kind;
    }
    view->takeKeys(input, session, guide);
  }
}

void Stage::requireRenderable(const protocol::WindowJob& job, const Session& session) const {
  for (const auto& view : views_) {
    if (view->traits.kind == job.view) view->requireRenderable(job, session);
  }
}

bool Stage::drawMainTabs(Frame& frame, Rect& row) const {
  const Session& session = frame.session;
  bool hidesSome = false;
  bool metConfigurations = false;
  for (const auto& view : views_) {
    const ViewTraits& traits = view->traits;
    if (!view->isOffered(session)) continue;
    const bool introduced = !traits.panel || session.target.shows(*traits.panel);
    hidesSome = hidesSome || !introduced;

    if (traits.tabRow == TabRow::Main) {
      if (introduced || frame.walk.view == traits.kind) drawViewTab(frame, row, traits);
    } else if (!metConfigurations) {
      // One tab stands for the whole second row, and leads to its first view.
      metConfigurations = true;
      const bool current = shownView(session).traits.tabRow == TabRow::Configurations;
      const char* hint = "Other launches, occupancy, and comparing runs (5)";
      if ((introduced || current) && drawTab(frame.canvas, row, "Configurations", hint, current)) {
        frame.walk.view = traits.kind;
      }
    }
  }
  return hidesSome;
}

void Stage::drawTabs(Frame& frame, Rect& room) const {
  Session& session = frame.session;
  if (shownView(session).hidesTabs(frame)) return;
  Rect row = room.takeTop(30, kControlGap);
  const bool hidesSome = drawMainTabs(frame, row) || !session.target.shows(lesson::Panel::Inspector);
  if (session.walk.replay() == nullptr) return;

  const char* hint = "Show the views that later lessons explain";
  if (hidesSome && frame.canvas.button(row.takeLeft(62, kControlGap), "More", false, hint))
    session.target.showsAllPanels = true;
  shownView(session).drawBesideTabs(frame, row);
}

Rect Stage::drawConfigurationTabs(Frame& frame, Rect row) const {
  for (const auto& view : views_) {
    if (view->traits.tabRow == TabRow::Configurations && view->isOffered(frame.session)) {
      drawViewTab(frame, row, view->traits);
    }
  }
  row.takeLeft(14);
  return row;
}

void Stage::drawHeader(Frame& frame, Rect& room) const {
  const Canvas& canvas = frame.canvas;
  drawLaunchChoice(frame, room);

  View& view = shownView(frame.session);
  const LaunchLine line = view.launchLine(frame);
  if (line == LaunchLine::Short) paintShortLaunchLine(canvas, *frame.session.walk.replay(), room);
  if (line == LaunchLine::Full) {
    // The Fit button narrows only the launch's line, and not the view below it.
    Rect beside = room;
    if (isZoomed(frame.session)) {
      const Rect button = beside.takeRight(56, kControlGap).moved({0, 2}).takeTop(28);
      if (canvas.button(button, "Fit", true, "Show it all (F)")) view.camera()->fit();
    }
    paintLaunchLine(canvas, *frame.session.walk.replay(), beside);
    room.takeTop(beside.y - room.y);
  }

  paintStaleness(frame, room);
}

void Stage::drawWithLaunch(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  canvas.panel(rect);
  ViewRoom room{.body = rect.inset(20, 6)};
  if (shownView(session).traits.tabRow == TabRow::Configurations && !frame.presenting) {
    room.controls = drawConfigurationTabs(frame, room.body.takeTop(28, kItemGap).moved({0, 4}));
  }
  drawHeader(frame, room.body);

  // A click on a tab or a launch has taken effect by now.
  View& view = shownView(session);
  try {
    if (view.traits.needs == ViewNeeds::Steps && !session.walk.replay()->record().isKept()) {
      drawUnkeptLaunch(frame, room.body);
    } else {
      view.draw(frame, room);
    }
  } catch (const Error& error) {
    // The causes are a card that the toolkit's occupancy calculator does not know, and a damaged sweep.
    canvas.notice(room.body, capitalised(error.what()));
  }

  if (session.runs.secondsRunning() > kSecondsBeforeDimming) {
    canvas.fill(room.body.inset(-14, 0), faded(canvas.theme.panel, 0.7F));
  }
}

void Stage::draw(Frame& frame, Rect rect) {
  // Another picture is first shown whole.
  if (visits_ != frame.walk.visits()) {
    visits_ = frame.walk.visits();
    for (const auto& view : views_) {
      if (Camera* camera = view->camera()) *camera = {};
    }
  }

  View& view = shownView(frame.session);
  if (view.traits.needs == ViewNeeds::Nothing) return view.draw(frame, {.body = rect});
  if (frame.session.walk.replay() == nullptr) return drawWithoutLaunch(frame, rect);
  drawWithLaunch(frame, rect);
}

}  // namespace warpwalk::ui
