#include <fmt/format.h>

#include <utility>
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/panels/inspector.hpp"

namespace warpwalk::ui {
namespace {

using replay::ThreadTrace;
using replay::ValueGraph;

constexpr size_t kMostIndexFormulas = 3;
constexpr size_t kShownVariables = 40;

void drawFormula(const Canvas& canvas, Rect& room, const ValueGraph& graph, uint32_t assigned) {
  const ValueGraph::Node& node = graph[assigned];
  const replay::Formula formula = graph.formulaOf(node.operands[0]);
  const std::string value = graph.textOf(node.value);
  canvas.paragraph(room, fmt::format("{} = {}", node.name, formula.withNames),
                   {Face::Code, kNoteText, canvas.theme.soft}, 0);
  canvas.paragraph(room, formula.computed ? fmt::format("= {} = {}", formula.withNumbers, value) : "= " + value,
                   {Face::Code, kDetailText, canvas.theme.text}, kControlGap);
}

/// The first assignments that work something out from the thread's or the block's index.
std::vector<uint32_t> indexFormulasOf(const ThreadTrace& trace) {
  std::vector<uint32_t> formulas;
  const ValueGraph& graph = trace.graph;
  for (const ThreadTrace::Assignment& assignment : trace.assignments) {
    const ValueGraph::Node& node = graph[assignment.node];
    const auto isIndex = [&](uint32_t name) {
      return graph[name].variable == kNone && graph[name].name.find("Idx") != std::string::npos;
    };
    if (formulas.size() == kMostIndexFormulas) break;
    if (isInteger(node.value.type) && node.operands[0] != kNone &&
        graph[node.operands[0]].kind == ValueGraph::Node::Kind::Operation &&
        std::ranges::any_of(graph.namesIn(node.operands[0]), isIndex) &&
        std::ranges::none_of(formulas, [&](uint32_t other) { return graph[other].name == node.name; })) {
      formulas.push_back(assignment.node);
    }
  }
  return formulas;
}

/// What the thread's latest step assigned, and the subscripts that it worked out.
void drawLatestWork(const Canvas& canvas, Rect& room, const replay::Replay& replay, const ThreadTrace& trace,
                    ThreadId thread, uint32_t moment, const std::vector<uint32_t>& alreadyShown) {
  const ValueGraph& graph = trace.graph;
  const EventLog& log = replay.record().log;
  const auto siteAt = [&](uint32_t index) -> const Site& {
    return replay.program().sites[log.events[trace.moments[index].event].site];
  };
  bool headed = false;
  const auto head = [&] {
    if (!std::exchange(headed, true)) canvas.heading(room, fmt::format("ON LINE {}", siteAt(moment).line.line));
  };
  uint32_t first = moment;
  while (first > 0 && log.events[trace.moments[first].event].site > siteAt(moment).action &&
         siteAt(first - 1).action == siteAt(moment).action) {
    --first;
  }
  for (uint32_t index = first; index <= moment; ++index) {
    const uint64_t* words = log.wordsOf(log.events[trace.moments[index].event], thread.thread % kWarpSize);
    const Array* array = siteAt(index).isAccess() ? replay.map().arrayAt(*words) : nullptr;
    const std::vector<uint32_t> subscripts = graph.subscriptsOf(trace.moments[index].address);
    if (array == nullptr ||
        std::ranges::none_of(subscripts, [&](uint32_t node) { return graph.formulaOf(node).computed; })) {
      continue;
    }
    std::string names = array->name;
    std::string numbers = array->name;
    for (const uint32_t subscript : subscripts) {
      names += "[" + graph.formulaOf(subscript).withNames + "]";
      numbers += "[" + graph.formulaOf(subscript).withNumbers + "]";
    }
    head();
    canvas.paragraph(room, names, {Face::Code, kNoteText, canvas.theme.soft}, 0);
    canvas.paragraph(room, fmt::format("= {} = {}", numbers, replay.map().nameAt(*words, array->element.size)),
                     {Face::Code, kDetailText, canvas.theme.text}, kControlGap);
  }
  for (const ThreadTrace::Assignment& assignment : trace.assignedAt(moment)) {
    const uint32_t source = graph[assignment.node].operands[0];
    if (source == kNone || graph[source].kind == ValueGraph::Node::Kind::Number ||
        std::ranges::count(alreadyShown, assignment.node) != 0) {
      continue;
    }
    head();
    drawFormula(canvas, room, graph, assignment.node);
  }
}

void drawVariables(Frame& frame, Rect& room, const ThreadTrace& trace, uint32_t moment) {
  const replay::Replay& replay = *frame.walk.replay();
  frame.canvas.heading(room, "VARIABLES");
  size_t shown = 0;
  for (const ThreadTrace::Assignment& assignment : trace.variablesAt(moment, replay.record())) {
    const auto& node = trace.graph[assignment.node];
    if ((node.value.type == Scalar::Pointer && replay.program().variables[node.variable].argument) ||
        shown++ >= kShownVariables) {
      continue;
    }
    drawVariableRow(frame, room.takeTop(kInspectorRow), node.name, trace.graph.textOf(node.value));
  }
  room.takeTop(kItemGap);
}

void drawAccess(Frame& frame, Rect row, const replay::Piece& piece, uint32_t lane) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  const Event& event = replay.eventOf(piece);
  const Site& site = replay.program().sites[event.site];
  const uint64_t* words = replay.record().log.wordsOf(event, lane);
  const bool bad = hasLane(event.flagged, lane);
  const char* verb = actionOf(site);
  const std::string name = replay.map().nameAt(words[kAddressColumn], site.bytes);
  if (canvas.link(row, fmt::format("{} {}", verb, name), piece.step == frame.walk.step()).clicked) {
    frame.walk.playback.playTo(piece.step);
  }
  const Colour colour = bad                               ? canvas.theme.bad
                        : piece.step <= frame.walk.step() ? canvas.theme.text
                                                          : canvas.theme.faint;
  const Value value = replay::valueOfAccess(replay.program(), replay.map(), event, words, site.resultColumn());
  canvas.text(row.takeLeft(50), verb, {Face::Plain, kNoteText, colour});
  // A long name needs the room more than the value, which its cell shows too.
  const std::string result = bad ? "skipped" : site.bytes > 8 ? "" : value.roundedText(4);
  if (canvas.widthOf(name + " " + result, {Face::Code, kLabelText}) < row.width) {
    row.takeRight(canvas.text(row, result, {Face::Code, kSecondaryText, colour, Align::Right}), kControlGap);
  }
  if (!canvas.textIfFits(row, name, {Face::Code, kSecondaryText, colour}, kShrunkDigits)) {
    canvas.text(row, name.substr(0, name.find(" (")), {Face::Code, kSecondaryText, colour}, kCrampedText);
  }
}

}  // namespace

void drawThreadFacts(Frame& frame, Rect& room, ThreadId thread, const std::vector<replay::Piece>& accesses) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const Launch& launch = replay.launch();
  canvas.text(room.takeTop(26), capitalised(launch.nameOf(thread)),
              {Face::Bold, kLeadText, canvas.theme.ofBlock(thread.block)}, kIndexText);
  const std::string block = pointText(launch.grid, thread.block);
  const std::string own = pointText(launch.block, thread.thread);
  Rect row = room.takeTop(26, kTightGap);
  if (canvas.button(row.takeRight(100, kControlGap), "Follow alone", walk.following(),
                    "Step through this thread's own steps only (A)")) {
    walk.setFollowing(!walk.following());
  }
  canvas.text(row, fmt::format("warp {}, lane {}", thread.thread / kWarpSize, thread.thread % kWarpSize),
              {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
  for (const auto& [name, extent, value] :
       {std::tuple("threadIdx", launch.block, own), std::tuple("blockIdx", launch.grid, block)}) {
    Rect line = room.takeTop(kInspectorRow);
    canvas.text(line, name + std::string(extent.rank() == 1 ? ".x" : ""), {Face::Code, kDetailText, canvas.theme.soft});
    canvas.text(line.takeRight(140), value, {Face::Code, kDetailText, canvas.theme.text, Align::Right}, kShrunkDigits);
  }
  room.takeTop(kItemGap);

  const ThreadTrace& trace = replay.traceOf(thread);
  const std::vector<uint32_t> formulas = indexFormulasOf(trace);
  if (!formulas.empty()) canvas.heading(room, "HOW IT FINDS ITS PLACE");
  for (const uint32_t formula : formulas) drawFormula(canvas, room, trace.graph, formula);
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
