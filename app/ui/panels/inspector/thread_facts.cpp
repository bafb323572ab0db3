#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/panels/inspector/inspector.hpp"

namespace warpwalk::ui {
namespace {

using replay::ThreadTrace;
using replay::ValueGraph;

constexpr size_t kMostIndexFormulas = 3;
constexpr size_t kShownVariables = 40;

/// A calculation in two lines: first as the source has it, and then with the thread's numbers put in.
struct Working {
  std::string withNames;
  std::string withNumbers;
};

void paintWorking(const Canvas& canvas, Rect& room, const Working& working) {
  canvas.paragraph(room, working.withNames, {Face::Code, kNoteText, canvas.theme.soft}, 0);
  canvas.paragraph(room, working.withNumbers, {Face::Code, kDetailText, canvas.theme.text}, kControlGap);
}

Working workingOfAssignment(const ValueGraph& graph, uint32_t assigned) {
  const ValueGraph::Node& node = graph[assigned];
  const replay::Formula formula = graph.formulaOf(node.operands[0]);
  const std::string value = graph.textOf(node.value);
  return {fmt::format("{} = {}", node.name, formula.withNames),
          formula.computed ? fmt::format("= {} = {}", formula.withNumbers, value) : "= " + value};
}

/// Whether the assignment computes an integer from threadIdx or blockIdx.
bool computesIndex(const ValueGraph& graph, const ValueGraph::Node& assigned) {
  const uint32_t source = assigned.operands[0];
  if (!isInteger(assigned.value.type) || source == kNone) return false;
  if (graph[source].kind != ValueGraph::Node::Kind::Operation) return false;
  return std::ranges::any_of(graph.namesIn(source), [&](uint32_t name) {
    return graph[name].variable == kNone && graph[name].name.find("Idx") != std::string::npos;
  });
}

/// Returns the nodes of the first few assignments that compute an index, one for each variable.
std::vector<uint32_t> indexFormulasOf(const ThreadTrace& trace) {
  const ValueGraph& graph = trace.graph;
  std::vector<uint32_t> formulas;
  for (const ThreadTrace::Assignment& assignment : trace.assignments) {
    if (formulas.size() == kMostIndexFormulas) break;
    const ValueGraph::Node& node = graph[assignment.node];
    const auto hasSameName = [&](uint32_t other) { return graph[other].name == node.name; };
    if (computesIndex(graph, node) && std::ranges::none_of(formulas, hasSameName)) formulas.push_back(assignment.node);
  }
  return formulas;
}

const Event& eventAtMoment(const replay::Replay& replay, const ThreadTrace& trace, uint32_t moment) {
  return replay.record().log.events[trace.moments[moment].event];
}

const Site& siteAtMoment(const replay::Replay& replay, const ThreadTrace& trace, uint32_t moment) {
  return replay.program().sites[eventAtMoment(replay, trace, moment).site];
}

/// An action may have several sites. Returns the moment at which the thread began the action that `moment` is part of.
uint32_t firstMomentOfAction(const replay::Replay& replay, const ThreadTrace& trace, uint32_t moment) {
  const auto action = siteAtMoment(replay, trace, moment).action;
  uint32_t first = moment;
  while (first > 0 && eventAtMoment(replay, trace, first).site > action &&
         siteAtMoment(replay, trace, first - 1).action == action) {
    --first;
  }
  return first;
}

/// Returns how the access at this moment found its element, or nothing unless it computed a subscript.
std::optional<Working> workingOfSubscripts(const replay::Replay& replay, const ThreadTrace& trace, uint32_t moment,
                                           uint32_t lane) {
  if (!siteAtMoment(replay, trace, moment).isAccess()) return std::nullopt;
  const uint64_t address = replay.record().log.wordsOf(eventAtMoment(replay, trace, moment), lane)[kAddressColumn];
  const Array* array = replay.map().arrayAt(address);
  if (array == nullptr) return std::nullopt;

  std::string names = array->name;
  std::string numbers = array->name;
  bool computed = false;
  for (const uint32_t subscript : trace.graph.subscriptsOf(trace.moments[moment].address)) {
    const replay::Formula formula = trace.graph.formulaOf(subscript);
    names += "[" + formula.withNames + "]";
    numbers += "[" + formula.withNumbers + "]";
    computed = computed || formula.computed;
  }
  if (!computed) return std::nullopt;
  return Working{names, fmt::format("= {} = {}", numbers, replay.map().nameAt(address, array->element.size))};
}

/// Shows the subscripts that the thread's latest step computed, and what it assigned besides `alreadyShown`.
void drawLatestWork(const Canvas& canvas, Rect& room, const replay::Replay& replay, const ThreadTrace& trace,
                    ThreadId thread, uint32_t moment, const std::vector<uint32_t>& alreadyShown) {
  std::vector<Working> workings;
  for (uint32_t each = firstMomentOfAction(replay, trace, moment); each <= moment; ++each) {
    if (const auto working = workingOfSubscripts(replay, trace, each, thread.thread % kWarpSize)) {
      workings.push_back(*working);
    }
  }

  const ValueGraph& graph = trace.graph;
  for (const ThreadTrace::Assignment& assignment : trace.assignedAt(moment)) {
    const uint32_t source = graph[assignment.node].operands[0];
    if (source == kNone || graph[source].kind == ValueGraph::Node::Kind::Number) continue;
    if (std::ranges::count(alreadyShown, assignment.node) != 0) continue;
    workings.push_back(workingOfAssignment(graph, assignment.node));
  }

  if (workings.empty()) return;
  canvas.heading(room, fmt::format("ON LINE {}", siteAtMoment(replay, trace, moment).line.line));
  for (const Working& working : workings) paintWorking(canvas, room, working);
}

void drawVariables(Frame& frame, Rect& room, const ThreadTrace& trace, uint32_t moment) {
  const replay::Replay& replay = *frame.walk.replay();
  frame.canvas.heading(room, "VARIABLES");
  size_t shown = 0;
  for (const ThreadTrace::Assignment& assignment : trace.variablesAt(moment, replay.record())) {
    const ValueGraph::Node& node = trace.graph[assignment.node];
    const bool isPointerArgument =
        node.value.type == Scalar::Pointer && replay.program().variables[node.variable].argument;
    if (isPointerArgument) continue;
    drawVariableRow(frame, room.takeTop(kInspectorRow), node.name, trace.graph.textOf(node.value));
    if (++shown == kShownVariables) break;
  }
  room.takeTop(kItemGap);
}

/// Draws one of the thread's reads or writes, with its element and its value. A click goes to its step.
void drawAccess(Frame& frame, Rect row, const replay::Piece& piece, uint32_t lane) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  const Event& event = replay.eventOf(piece);
  const Site& site = replay.program().sites[event.site];
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const bool skipped = hasLane(event.flagged, lane);

  const char* verb = actionOf(site);
  const std::string name = replay.map().nameAt(words[kAddressColumn], site.bytes);
  if (canvas.link(row, fmt::format("{} {}", verb, name), piece.step == frame.walk.step()).clicked) {
    frame.walk.playback.playTo(piece.step);
  }

  Colour colour = piece.step <= frame.walk.step() ? canvas.theme.text : canvas.theme.faint;
  if (skipped) colour = canvas.theme.bad;
  canvas.text(row.takeLeft(50), verb, {Face::Plain, kNoteText, colour});

  // A vector access has no single value to show.
  const Value value = replay::valueOfAccess(replay.program(), replay.map(), event, words, site.resultColumn());
  std::string result = site.bytes > sizeof(uint64_t) ? "" : value.roundedText(4);
  if (skipped) result = "skipped";

  // A long name needs the room more than the value, which its cell shows too.
  if (canvas.widthOf(name + " " + result, {Face::Code, kLabelText}) < row.width) {
    row.takeRight(canvas.text(row, result, {Face::Code, kSecondaryText, colour, Align::Right}), kControlGap);
  }
  if (!canvas.textIfFits(row, name, {Face::Code, kSecondaryText, colour}, kShrunkDigits)) {
    canvas.text(row, name.substr(0, name.find(" (")), {Face::Code, kSecondaryText, colour}, kCrampedText);
  }
}

/// Draws the thread's name, its warp and lane, and its indices.
void drawThreadIdentity(const Frame& frame, Rect& room, ThreadId thread, bool warpsAreTaught) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Launch& launch = walk.replay()->launch();
  canvas.text(room.takeTop(26), capitalised(launch.nameOf(thread)),
              {Face::Bold, kLeadText, canvas.theme.ofBlock(thread.block)}, kIndexText);

  Rect row = room.takeTop(26, kTightGap);
  if (canvas.button(row.takeRight(100, kControlGap), "Follow alone", walk.following(),
                    "Step through this thread's own steps only (A)")) {
    walk.setFollowing(!walk.following());
  }
  if (warpsAreTaught) {
    canvas.text(row, fmt::format("warp {}, lane {}", thread.thread / kWarpSize, thread.thread % kWarpSize),
                {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
  }

  const auto paintIndex = [&](const std::string& name, Dim3 extent, uint32_t index) {
    Rect line = room.takeTop(kInspectorRow);
    canvas.text(line, name + (extent.rank() == 1 ? ".x" : ""), {Face::Code, kDetailText, canvas.theme.soft});
    canvas.text(line.takeRight(140), pointText(extent, index),
                {Face::Code, kDetailText, canvas.theme.text, Align::Right}, kShrunkDigits);
  };
  paintIndex("threadIdx", launch.block, thread.thread);
  paintIndex("blockIdx", launch.grid, thread.block);
  room.takeTop(kItemGap);
}

}  // namespace

void drawThreadFacts(Frame& frame, const Target& target, Rect& room, ThreadId thread,
                     const std::vector<replay::Piece>& accesses) {
  const Canvas& canvas = frame.canvas;
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  drawThreadIdentity(frame, room, thread, target.shows(lesson::Panel::Warps));

  const ThreadTrace& trace = replay.traceOf(thread);
  const std::vector<uint32_t> formulas = indexFormulasOf(trace);
  if (!formulas.empty()) canvas.heading(room, "HOW IT FINDS ITS PLACE");
  for (const uint32_t formula : formulas) paintWorking(canvas, room, workingOfAssignment(trace.graph, formula));

  // The variables are as the thread's latest step left them, if the trace reaches that far.
  const replay::Piece* latest = replay.timeline().latestPiece(thread, walk.step());
  if (const auto moment = latest != nullptr ? trace.momentOf(latest->event) : std::nullopt) {
    drawVariables(frame, room, trace, *moment);
    if (latest->step == walk.step()) drawLatestWork(canvas, room, replay, trace, thread, *moment, formulas);
  } else if (latest != nullptr) {
    canvas.paragraph(room,
                     trace.mismatchesLog
                         ? "No variables from here on: the interpreter computed something other than what was recorded."
                         : "Variables are not followed this far into so long a run.",
                     {Face::Plain, kSecondaryText, canvas.theme.warning});
  }

  canvas.heading(room, accesses.empty() ? "IT TOUCHES NO MEMORY" : "WHAT IT TOUCHES");
  canvas.rows(room, accesses.size(), kInspectorRow,
              [&](size_t i, Rect each) { drawAccess(frame, each, accesses[i], thread.thread % kWarpSize); });
}

}  // namespace warpwalk::ui
