#include "ui/views/stage.hpp"

#include <fmt/format.h>

#include <utility>
#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/captions.hpp"
#include "replay/narration.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr uint32_t kMostLaunchButtons = 5;

void drawLaunches(Frame& frame, Rect row) {
  const Recording& recording = frame.walk.replay()->recording();
  const uint32_t shown = frame.walk.replay()->launchIndex();
  std::vector<std::string> names;
  for (const LaunchRecord& record : recording.launches) {
    names.push_back(fmt::format("Launch {}: {}", names.size(), record.launch.program.name));
  }
  if (names.size() > kMostLaunchButtons) {
    const auto picked = drawChoice(frame.canvas, row.takeLeft(340), "launch", names[shown], names, shown);
    return frame.walk.showLaunch(static_cast<uint32_t>(picked.value_or(shown)));
  }
  for (uint32_t index = 0; index < names.size(); ++index) {
    if (frame.canvas.button(row.takeLeft(104, 6), fmt::format("Launch {}", index), index == shown,
                            "[ and ] go to the launch before and after")) {
      frame.walk.showLaunch(index);
    }
  }
}

void drawLaunchText(const Canvas& canvas, const replay::Replay& replay, Rect& room) {
  const std::string call = launchText(replay.recording(), replay.launchIndex());
  const std::string summary = replay::describeLaunch(replay);
  TextStyle callStyle{Face::BoldCode, 22, replay.record().refused ? canvas.theme.bad : canvas.theme.text};
  const TextStyle summaryStyle{Face::Plain, 18, canvas.theme.faint};
  for (; callStyle.size >= 18; --callStyle.size) {
    if (canvas.widthOf(call, callStyle) + 22 + canvas.widthOf(summary, summaryStyle) > room.width) continue;
    Rect row = room.takeTop(32);
    row.takeLeft(canvas.text(row, call, callStyle), 22);
    return void(canvas.text(row, summary, summaryStyle));
  }
  callStyle.size = 18;
  room.takeTop(4);
  std::vector<std::string_view> lines = canvas.wrap(call, callStyle, room.width);
  Rect row;
  for (const std::string_view line : lines) {
    row = room.takeTop(22);
    row.takeLeft(canvas.text(row, line, callStyle), 22);
  }
  if (!canvas.textIfFits(row, summary, summaryStyle, 16)) canvas.text(room.takeTop(20), summary, summaryStyle);
  room.takeTop(4);
}

void drawStaleness(const Frame& frame, Rect& room) {
  const Session& session = frame.session;
  if (session.error().empty() && !session.awaitsRun()) return;
  frame.canvas.text(room.takeTop(20, 2),
                    session.awaitsRun() ? "This run is from before your edit. Ctrl+Enter runs the program again."
                                        : "This is the last run that worked, not the latest change.",
                    {Face::Bold, 17, frame.canvas.theme.warning});
}

void drawVariableChoice(Frame& frame, Rect rect) {
  std::string& variable = frame.walk.tileVariable;
  std::vector<std::string> options = replay::variableNames(*frame.walk.replay());
  options.insert(options.begin(), "what they do");
  const size_t current = variable.empty() ? 0 : std::ranges::find(options, variable) - options.begin();
  if (current == options.size()) variable.clear();
  if (const auto picked = drawChoice(frame.canvas, rect, "tiles",
                                     "threads show " + (variable.empty() ? options[0] : variable), options, current)) {
    variable = *picked == 0 ? "" : options[*picked];
  }
}

struct Tab {
  ViewKind view;
  const char* label;
  const char* help;
};

void drawTab(Frame& frame, Rect& row, const Tab& tab, bool current) {
  if (frame.canvas.button(row.takeLeft(frame.canvas.buttonWidth(tab.label) - 24, 6), tab.label, current, tab.help)) {
    frame.walk.view = tab.view;
  }
}

/// Returns what is left of the row.
Rect drawExploringTabs(Frame& frame, Rect row) {
  if (frame.session.file().ladder) {
    drawTab(frame, row, {ViewKind::Ladder, "Ladder", "The lesson's variants, with their counts and times"},
            frame.walk.view == ViewKind::Ladder);
  }
  for (const Tab& tab : {Tab{ViewKind::Configurations, "Sweep", "Try other block and grid sizes (5)"},
                         {ViewKind::Occupancy, "Occupancy", "How many blocks fit on a multiprocessor at once"},
                         {ViewKind::Executed, "As executed", "Where and in what order a GPU ran the blocks"},
                         {ViewKind::Compare, "Compare", "Play this run beside a pinned one (C)"}}) {
    drawTab(frame, row, tab, frame.walk.view == tab.view);
  }
  row.takeLeft(14);
  return row;
}

}  // namespace

void Stage::drawTabs(Frame& frame, Rect& room) {
  const Walk& walk = frame.walk;
  const Session& session = frame.session;
  const bool program = walk.recording() != nullptr && walk.recording()->program;
  const bool plain = (session.file().simple || frame.guide.asking()) && walk.view == ViewKind::Threads;
  if (session.showsProgram() ? !program || session.running() : walk.replay() == nullptr || plain) return;
  Rect row = room.takeTop(30, 6);
  if (program) {
    drawTab(frame, row, {ViewKind::Program, "Program", "Its calls and its output (P)"}, walk.view == ViewKind::Program);
  }
  if (walk.replay() == nullptr) return;
  using lesson::Panel;
  drawTab(frame, row, {ViewKind::Threads, "Threads and memory", "Who reads and writes what (1)"},
          walk.view == ViewKind::Threads);
  const ViewKind exploring = session.file().ladder ? ViewKind::Ladder : ViewKind::Configurations;
  bool hidesSome = !session.shows(Panel::Inspector);
  for (const auto& [panel, tab] :
       {std::pair(Panel::Tree, Tab{ViewKind::Tree, "Reduction tree", "How a result was made (2)"}),
        {Panel::Warps, {ViewKind::Warps, "Warps", "What each lane does in each step (3)"}},
        {Panel::Memory, {ViewKind::Memory, "Banks and sectors", "What a warp's reads and writes cost (4)"}},
        {Panel::Configurations, {exploring, "Configurations", "Other launches, occupancy, and comparing runs (5)"}}}) {
    const bool current = panel == Panel::Configurations ? walk.explores() : walk.view == tab.view;
    if (current || session.shows(panel)) drawTab(frame, row, tab, current);
    hidesSome = hidesSome || !session.shows(panel);
  }
  if (session.file().exercise) {
    drawTab(frame, row, {ViewKind::Marks, "Marks", "Your answer in each of the exercise's cases"},
            walk.view == ViewKind::Marks);
  }
  if (walk.view == ViewKind::Orders) drawTab(frame, row, {ViewKind::Orders, "Orders", kOrdersHelp}, true);
  if (hidesSome &&
      frame.canvas.button(row.takeLeft(62, 6), "More", false, "Show the views that later lessons explain")) {
    frame.session.showsAllPanels = true;
  }
  if (walk.view == ViewKind::Threads && row.width > 170) {
    drawVariableChoice(frame, row.takeRight(std::min(row.width, 284.0F)));
  }
}

void Stage::drawFit(Frame& frame, Rect& room) {
  Camera* camera = cameraOf(frame.walk.view);
  if (!isZoomed(frame.walk.view)) return;
  if (frame.canvas.button(room.takeRight(56, 6).moved({0, 2}).takeTop(28), "Fit", true, "Show it all (F)")) {
    camera->fit();
  }
}

void Stage::drawProgram(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  const Recording* recording = frame.walk.recording();
  const bool ran = recording != nullptr && recording->program;
  if (!ran && !session.running() && !session.error().empty()) return drawErrorPanel(frame, rect);
  if (!ran || session.running()) {
    canvas.panel(rect);
    return canvas.notice(rect.inset(20), "Its allocations, copies and launches appear here once it has run.");
  }
  drawStaleness(frame, rect);
  program_.draw(frame, rect);
}

void Stage::drawView(Frame& frame, Rect controls, Rect room) {
  const Walk& walk = frame.walk;
  if (!walk.replay()->record().isKept() && walk.view < ViewKind::Configurations) return drawUnkeptLaunch(frame, room);
  if (walk.view == ViewKind::Threads && walk.shownFinding() != nullptr && !frame.presenting)
    drawFindingStrip(frame, room);
  switch (walk.view) {
    case ViewKind::Threads: return scene_.draw(frame, room);
    case ViewKind::Tree: return tree_.draw(frame, room);
    case ViewKind::Warps: return warps_.draw(frame, room);
    case ViewKind::Memory: return memory_.draw(frame, room);
    case ViewKind::Configurations: return drawSweepView(frame, controls, room);
    case ViewKind::Ladder: return drawLadderView(frame, room);
    case ViewKind::Occupancy: return drawOccupancyView(frame, controls, room);
    case ViewKind::Executed: return executed_.draw(frame, controls, room);
    case ViewKind::Compare: return compare_.draw(frame, controls, room);
    case ViewKind::Orders: return drawOrdersView(frame, room);
    case ViewKind::Marks:
    case ViewKind::Program: break;
  }
}

void Stage::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  if (std::exchange(visits_, frame.walk.visits()) != frame.walk.visits()) scene_.camera = tree_.camera = {};
  if (session.showsProgram()) return drawProgram(frame, rect);
  if (frame.walk.view == ViewKind::Marks) {
    canvas.panel(rect);
    return drawMarksView(frame, rect.inset(20, 6));
  }
  if (session.replay() == nullptr) {
    if (!session.error().empty()) return drawErrorPanel(frame, rect);
    canvas.panel(rect);
    return canvas.notice(
        rect, session.running() ? "Compiling and running…" : "The picture appears here as soon as there is a kernel.");
  }
  canvas.panel(rect);
  Rect room = rect.inset(20, 6);
  const Rect controls =
      frame.walk.explores() && !frame.presenting ? drawExploringTabs(frame, room.takeTop(28, 8).moved({0, 4})) : Rect{};
  if (session.replay()->record().hosted) {
    drawHostedLaunch(frame, room.takeTop(28, 2).moved({0, 3}));
  } else if (session.replay()->recording().launches.size() > 1 && !frame.guide.asking()) {
    drawLaunches(frame, room.takeTop(28, 2).moved({0, 3}));
  }
  if (frame.presenting && frame.walk.view != ViewKind::Compare) {
    const replay::Replay& replay = *session.replay();
    const Rect row = room.takeTop(24);
    const TextStyle style{Face::BoldCode, 20, replay.record().refused ? canvas.theme.bad : canvas.theme.text};
    if (!canvas.textIfFits(row, launchText(replay.recording(), replay.launchIndex()), style, 16)) {
      canvas.text(row, replay::shortLaunchText(replay), style, 16);
    }
  } else if (frame.walk.view != ViewKind::Compare || !session.comparison.hasPin()) {
    Rect beside = room;
    drawFit(frame, beside);
    drawLaunchText(canvas, *session.replay(), beside);
    room.takeTop(beside.y - room.y);
  }
  drawStaleness(frame, room);
  try {
    drawView(frame, controls, room);
  } catch (const Error& error) {
    // A card that the toolkit's calculator does not know, or a damaged sweep.
    canvas.notice(room, capitalised(error.what()));
  }
  if (session.secondsRunning() > 0.15F) canvas.fill(room.inset(-14, 0), faded(canvas.theme.panel, 0.7F));
}

}  // namespace warpwalk::ui
