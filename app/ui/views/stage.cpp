#include "ui/views/stage.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/views/card_choice.hpp"
#include "ui/views/error_panel.hpp"
#include "ui/views/guide_link.hpp"
#include "ui/views/launch_header.hpp"
#include "ui/views/view_list.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

/// A run that takes longer than this dims the picture. Dimming for a shorter one would only flicker.
constexpr float kSecondsBeforeDimming = 0.15F;

constexpr float kMoreButtonWidth = 62;
constexpr float kOtherViewsWidth = 34;

struct ViewTab {
  const char* title;
  const char* hint;
  ViewKind kind;
  bool current;
};

float widthOfTab(const Canvas& canvas, const char* title) {
  return canvas.widthOf(title, {Face::Plain, kNoteText}) + 22;
}

/// Returns whether the tab was clicked.
bool drawTab(const Canvas& canvas, Rect& row, const char* title, const char* hint, bool current) {
  return canvas.button(row.takeLeft(widthOfTab(canvas, title), kTightGap), title, current, hint);
}

/// Draws as many tabs as fit `width`, the current one among them, and a menu of the others.
void drawTabsThatFit(Frame& frame, Rect& row, std::vector<ViewTab> tabs, float width, const char* menuName) {
  const Canvas& canvas = frame.canvas;
  float needed = 0;
  for (const ViewTab& tab : tabs) needed += widthOfTab(canvas, tab.title) + kTightGap;
  if (needed > width) needed += kOtherViewsWidth;

  std::vector<ViewTab> others;
  for (size_t index = tabs.size(); index-- > 0 && needed > width;) {
    if (tabs[index].current && widthOfTab(canvas, tabs[index].title) + kOtherViewsWidth < width) continue;
    needed -= widthOfTab(canvas, tabs[index].title) + kTightGap;
    others.insert(others.begin(), tabs[index]);
    tabs.erase(tabs.begin() + static_cast<ptrdiff_t>(index));
  }

  for (const ViewTab& tab : tabs) {
    if (drawTab(canvas, row, tab.title, tab.hint, tab.current)) frame.walk.view = tab.kind;
  }
  if (others.empty()) return;

  const auto list = [&] {
    Menu menu;
    for (const ViewTab& tab : others) menu.items.push_back({tab.title});
    return menu;
  };
  const Rect button = row.takeLeft(kOtherViewsWidth - kTightGap, kTightGap);
  if (const auto picked = drawChoice(canvas, button, menuName, "", list, "The other views")) {
    frame.walk.view = others[*picked].kind;
  }
}

}  // namespace

Stage::Stage(Walk& walk, const ViewParts& parts)
    : walk_(walk),
      target_(parts.target),
      runs_(parts.runs),
      guide_(parts.guide),
      errorPanel_(parts.errorPanel),
      shrinker_(parts.shrinker) {
  for (ViewFactory* make : kViewFactories) views_.push_back(make(parts));
}

View& Stage::shownView() const {
  for (const auto& view : views_) {
    if (view->isShown(walk_)) return *view;
  }
  return **std::ranges::find(views_, kDefaultView, [](const auto& view) { return view->traits.kind; });
}

bool Stage::isZoomed() const {
  const Camera* camera = shownView().camera();
  return camera != nullptr && camera->zoom() > 1;
}

void Stage::takeKeys(const Input& input) const {
  shownView().takeOwnKeys(input, walk_);

  // Another view could give the answer to a prediction away.
  const bool takesDigits = runs_.showsProgram() || !guide_.asking();
  for (const auto& view : views_) {
    if (walk_.replay() == nullptr && !view->isOffered(walk_)) continue;
    const char32_t digit = view->traits.digit;
    if (takesDigits && digit != 0 && input.typed.find(digit) != std::u32string::npos) {
      walk_.view = view->traits.kind;
    }
    view->takeKeys(input, walk_);
  }
}

void Stage::requireRenderable(const protocol::WindowJob& job) const {
  for (const auto& view : views_) {
    if (view->traits.kind == job.view) view->requireRenderable(job, walk_);
  }
}

bool Stage::drawMainTabs(Frame& frame, Rect& row) const {
  bool hidesSome = false;
  bool metConfigurations = false;
  std::vector<ViewTab> tabs;
  for (const auto& view : views_) {
    const ViewTraits& traits = view->traits;
    if (!view->isOffered(walk_)) continue;
    const bool introduced = !traits.panel || target_.shows(*traits.panel);
    hidesSome = hidesSome || !introduced;

    if (traits.tabRow == TabRow::Main) {
      const bool current = frame.walk.view == traits.kind;
      if (introduced || current) tabs.push_back({traits.title, traits.hint, traits.kind, current});
    } else if (!metConfigurations) {
      // One tab stands for the whole second row, and leads to its first view.
      metConfigurations = true;
      const bool current = shownView().traits.tabRow == TabRow::Configurations;
      const char* hint = "Other launches, occupancy, and comparing runs (5)";
      if (introduced || current) tabs.push_back({"Configurations", hint, traits.kind, current});
    }
  }

  hidesSome = hidesSome || !target_.shows(lesson::Panel::Inspector);
  drawTabsThatFit(frame, row, std::move(tabs), row.width - (hidesSome ? kMoreButtonWidth : 0), "other views");
  return hidesSome;
}

bool Stage::drawTabs(Frame& frame, Rect row) const {
  const bool hidesSome = drawMainTabs(frame, row);
  if (walk_.replay() == nullptr) return false;

  const char* hint = "Show the views that later lessons explain";
  const bool wantsMore =
      hidesSome && frame.canvas.button(row.takeLeft(kMoreButtonWidth, kControlGap), "More", false, hint);
  shownView().drawBesideTabs(frame, row);
  return wantsMore;
}

Rect Stage::drawConfigurationTabs(Frame& frame, Rect row) const {
  std::vector<ViewTab> tabs;
  for (const auto& view : views_) {
    const ViewTraits& traits = view->traits;
    if (traits.tabRow != TabRow::Configurations || !view->isOffered(walk_)) continue;
    tabs.push_back({traits.title, traits.hint, traits.kind, frame.walk.view == traits.kind});
  }

  constexpr float kGapBeforeControls = 14;
  drawTabsThatFit(frame, row, std::move(tabs), row.width - kGapBeforeControls - kCardChoiceWidth,
                  "other configuration views");
  row.takeLeft(kGapBeforeControls);
  return row;
}

void Stage::drawHeader(Frame& frame, Rect& room) const {
  const Canvas& canvas = frame.canvas;
  if (walk_.replay()->record().hosted) {
    drawHostedLaunchChoice(frame, target_, runs_, room);
  } else if (!guide_.asking()) {
    drawLaunchChoice(frame, room);
  }

  View& view = shownView();
  const LaunchLine line = view.launchLine(frame);
  if (line != LaunchLine::None) {
    // The buttons narrow only the launch's line, and not the view below it.
    Rect buttons =
        Rect(room).moved({0, line == LaunchLine::Full ? 2.0F : 0}).takeTop(line == LaunchLine::Full ? 28 : 24);
    if (line == LaunchLine::Full) drawSmallButton(frame, shrinker_, target_, buttons);
    view.drawBesideLaunch(frame, buttons);
    if (line == LaunchLine::Full && isZoomed() &&
        canvas.button(buttons.takeRight(56, kControlGap), "Fit", true, "Show it all (F)")) {
      view.camera()->fit();
    }

    Rect beside{room.x, room.y, canvas.isExport() ? room.width : buttons.width, room.height};
    (line == LaunchLine::Full ? paintLaunchLine : paintShortLaunchLine)(canvas, *walk_.replay(), beside);
    room.takeTop(beside.y - room.y);
  }

  paintDepartures(canvas, *walk_.recording(), shrinker_, room);
  paintStaleness(canvas, *walk_.recording(), runs_, room);
}

void Stage::drawWithoutLaunch(Frame& frame, Rect rect) const {
  if (runs_.failure.happened()) return errorPanel_.draw(frame, rect);
  frame.canvas.panel(rect);
  frame.canvas.notice(
      rect, runs_.running() ? "Compiling and running…" : "The picture appears here as soon as there is a kernel.");
}

void Stage::drawUnkeptLaunch(const Canvas& canvas, Rect room) const {
  const uint32_t launch = walk_.replay()->launchIndex();
  const bool alreadyAsked = target_.request.focus.launch == launch && !target_.isRecording();

  room = room.inset(60, 0);
  room.takeTop(room.height / 3);
  canvas.paragraph(room,
                   alreadyAsked
                       ? "This launch was checked, but its buffers are too large to keep. Run the program on a "
                         "smaller problem to see its threads."
                       : "This launch was checked, but its steps were not kept: the recording had no room for them.",
                   {Face::Plain, kLeadText, canvas.theme.text}, 16);

  if (alreadyAsked || target_.isRecording()) return;
  if (canvas.button(room.takeTop(36).takeLeft(200), "Record this launch", true, "Runs the program again")) {
    runs_.recordAgain({launch});
  }
}

void Stage::drawWithLaunch(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  canvas.panel(rect);
  ViewRoom room{.body = rect.inset(20, 6)};
  if (shownView().traits.tabRow == TabRow::Configurations && !frame.presenting && !canvas.isExport()) {
    room.controls = drawConfigurationTabs(frame, room.body.takeTop(28, kItemGap).moved({0, 4}));
  }
  drawHeader(frame, room.body);

  // A click on a tab or a launch has taken effect by now.
  View& view = shownView();
  try {
    if (view.traits.needs == ViewNeeds::Steps && !walk_.replay()->record().isKept()) {
      drawUnkeptLaunch(canvas, room.body);
    } else {
      view.draw(frame, room);
    }
  } catch (const Error& error) {
    // The causes are a card that the toolkit's occupancy calculator does not know, and a damaged sweep.
    canvas.notice(room.body, capitalised(error.what()));
  }

  if (runs_.secondsRunning() > kSecondsBeforeDimming && !runs_.showsPreview()) {
    canvas.fill(room.body.inset(-14, 0), faded(canvas.theme.panel, 0.7F));
  }
}

void Stage::drawShownView(Frame& frame, Rect rect) const {
  View& view = shownView();
  if (view.traits.needs == ViewNeeds::Nothing) return view.draw(frame, {.body = rect});
  if (walk_.replay() == nullptr) return drawWithoutLaunch(frame, rect);
  drawWithLaunch(frame, rect);
}

void Stage::draw(Frame& frame, Rect rect) {
  // Zoom out whenever the user has gone to another target or place.
  if (visits_ != frame.walk.visits()) {
    visits_ = frame.walk.visits();
    for (const auto& view : views_) {
      if (Camera* camera = view->camera()) *camera = {};
    }
  }
  drawShownView(frame, rect);

  // A playlist's stop has a zoom of its own. Only once a view has been drawn does it know whether it has a camera.
  Camera* camera = shownView().camera();
  walk_.shownZoom =
      isZoomed() ? protocol::Zoom{camera->zoom(), camera->middle().x, camera->middle().y} : protocol::Zoom{};
  if (const protocol::Zoom wanted = walk_.takeWantedZoom(); camera != nullptr && wanted.factor > 1) {
    camera->jumpTo(wanted.factor, {wanted.x, wanted.y});
    frame.unsettled = true;
  }
}

}  // namespace warpwalk::ui
