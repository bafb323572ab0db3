#include "ui/stage.hpp"

#include <fmt/format.h>

#include <utility>
#include "replay/narration.hpp"
#include "ui/menus.hpp"
#include "ui/panels.hpp"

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

}  // namespace

void Stage::drawTabs(Frame& frame, Rect row) {
  constexpr std::array kLabels{"Threads and memory", "Reduction tree", "Warps"};
  constexpr std::array kHelp{"Who reads and writes what (1)", "How a result was made (2)",
                             "What each lane does in each step (3)"};
  const bool program = frame.walk.recording()->program.has_value();
  if (program && frame.canvas.button(row.takeLeft(92, 6), "Program", frame.walk.view == View::Program,
                                     "Its calls and its output (P)")) {
    frame.walk.view = View::Program;
  }
  for (size_t view = 0; view < kLabels.size() && frame.walk.replay() != nullptr; ++view) {
    const Rect tab = row.takeLeft(frame.canvas.buttonWidth(kLabels[view]) - 20, 6);
    if (frame.canvas.button(tab, kLabels[view], frame.walk.view == static_cast<View>(view), kHelp[view])) {
      frame.walk.view = static_cast<View>(view);
    }
  }
  if (frame.walk.view == View::Orders) frame.canvas.button(row.takeLeft(84, 6), "Orders", true, kOrdersHelp);
  if (frame.walk.view == View::Threads) drawVariableChoice(frame, row.takeRight(230, 6));
  drawFit(frame, row);
}

void Stage::drawFit(Frame& frame, Rect row) {
  Camera* camera = cameraOf(frame.walk.view);
  if (camera != nullptr && camera->zoom() > 1 &&
      frame.canvas.button(row.takeRight(56), "Fit", true, "Show it all (F)")) {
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
    return void(canvas.text(rect.inset(20), "Its allocations, copies and launches appear here once it has run.",
                            {Face::Plain, 22, canvas.theme.faint, Align::Centre}, 14));
  }
  drawTabs(frame, rect.takeTop(30, 6));
  drawStaleness(frame, rect);
  program_.draw(frame, rect);
}

void Stage::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  if (std::exchange(visits_, frame.walk.visits()) != frame.walk.visits()) scene_.camera = tree_.camera = {};
  if (session.showsProgram()) return drawProgram(frame, rect);
  if (session.replay() == nullptr) {
    if (!session.error().empty()) return drawErrorPanel(frame, rect);
    canvas.panel(rect);
    return void(canvas.text(
        rect, session.running() ? "Compiling and running…" : "The picture appears here as soon as there is a kernel.",
        {Face::Plain, 22, canvas.theme.faint, Align::Centre}));
  }
  const bool plain = (session.file().simple || frame.guide.asking()) && frame.walk.view == View::Threads;
  if (!plain) drawTabs(frame, rect.takeTop(30, 6));
  canvas.panel(rect);
  Rect room = rect.inset(20, 6);
  if (session.replay()->record().hosted) {
    drawHostedLaunch(frame, room.takeTop(28, 2).moved({0, 3}));
  } else if (session.replay()->recording().launches.size() > 1 && !frame.guide.asking()) {
    drawLaunches(frame, room.takeTop(28, 2).moved({0, 3}));
  }
  if (plain) drawFit(frame, Rect(room).takeTop(30));
  drawLaunchText(canvas, *session.replay(), room);
  drawStaleness(frame, room);
  if (!session.replay()->record().isKept() && frame.walk.view != View::Orders) return drawUnkeptLaunch(frame, room);
  if (frame.walk.view == View::Threads && frame.walk.shownFinding() != nullptr) drawFindingStrip(frame, room);
  switch (frame.walk.view) {
    case View::Threads: scene_.draw(frame, room); break;
    case View::Tree: tree_.draw(frame, room); break;
    case View::Warps: warps_.draw(frame, room); break;
    case View::Orders: drawOrdersView(frame, room); break;
    default: break;
  }
  if (session.secondsRunning() > 0.15F) Canvas::fill(room.inset(-14, 0), faded(canvas.theme.panel, 0.7F));
}

}  // namespace warpwalk::ui
