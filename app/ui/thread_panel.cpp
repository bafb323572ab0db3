#include <fmt/format.h>

#include "trace/text.hpp"
#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

using replay::ThreadTrace;

constexpr size_t kShownFormulas = 2;
constexpr size_t kShownVariables = 40;
/// Accesses listed before and after the current one.
constexpr size_t kAccessesAround = 3;
constexpr float kRowHeight = 21;

void drawFormulas(const Canvas& canvas, Rect& room, const ThreadTrace& trace, uint32_t moment) {
  std::vector<uint32_t> latest;
  for (const ThreadTrace::Assignment& assignment : trace.assignments) {
    const auto& node = trace.graph[assignment.node];
    const auto kind =
        node.operands[0] == kNone ? replay::ValueGraph::Node::Kind::Number : trace.graph[node.operands[0]].kind;
    if (assignment.moment > moment || kind == replay::ValueGraph::Node::Kind::Number || !assignment.byStatement) {
      continue;
    }
    std::erase_if(latest, [&](uint32_t other) { return trace.graph[other].name == node.name; });
    latest.push_back(assignment.node);
    if (latest.size() > kShownFormulas) latest.erase(latest.begin());
  }
  if (!latest.empty()) canvas.heading(room, "LATEST ASSIGNMENTS");
  for (const uint32_t index : latest) {
    const auto& node = trace.graph[index];
    const replay::Formula formula = trace.graph.formulaOf(node.operands[0]);
    const std::string value = trace.graph.textOf(node.value);
    canvas.paragraph(room, fmt::format("{} = {}", node.name, formula.withNames), {Face::Code, 16, canvas.theme.soft},
                     0);
    canvas.paragraph(room, formula.computed ? fmt::format("= {} = {}", formula.withNumbers, value) : "= " + value,
                     {Face::Code, 18, canvas.theme.text});
  }
}

void drawVariables(const Canvas& canvas, Rect& room, const ThreadTrace& trace,
                   const std::vector<ThreadTrace::Assignment>& variables, const Program& program) {
  canvas.heading(room, "VARIABLES");
  size_t shown = 0;
  for (const ThreadTrace::Assignment& assignment : variables) {
    const auto& node = trace.graph[assignment.node];
    if ((node.value.type == Scalar::Pointer && program.variables[node.variable].argument) ||
        shown++ >= kShownVariables) {
      continue;
    }
    Rect row = room.takeTop(kRowHeight);
    canvas.text(row.takeRight(row.width * 0.45F), trace.graph.textOf(node.value),
                {Face::Code, 18, canvas.theme.text, Align::Right}, 11);
    canvas.text(row, node.name, {Face::Code, 18, canvas.theme.text}, 11);
  }
  room.takeTop(8);
}

void drawAccesses(const Canvas& canvas, Rect& room, const replay::Replay& replay, ThreadId thread,
                  const replay::Piece* latest, bool acting) {
  const EventLog& log = replay.record().log;
  std::vector<uint32_t> accesses = replay.timeline().eventsOf(thread);
  std::erase_if(accesses, [&](uint32_t event) {
    if (!replay.program().sites[log.events[event].site].isAccess()) return true;
    const Array* array = replay.map().arrayAt(*log.wordsOf(log.events[event]));
    return array != nullptr && array->hidden && log.events[event].flagged == 0;
  });
  if (accesses.empty()) return;
  canvas.heading(room, "WHAT IT TOUCHES");
  const size_t done = latest == nullptr ? 0 : std::ranges::upper_bound(accesses, latest->event) - accesses.begin();
  const size_t first = done > kAccessesAround ? done - kAccessesAround : 0;
  const size_t end = std::min(first + 2 * kAccessesAround, accesses.size());
  const auto more = [&](size_t count, std::string_view when) {
    if (count > 0) {
      canvas.text(room.takeTop(kRowHeight), fmt::format("{} {}", grouped(count), when),
                  {Face::Plain, 15, canvas.theme.faint});
    }
  };
  more(first, "earlier");
  for (size_t i = first; i < end; ++i) {
    const Event& event = log.events[accesses[i]];
    const Site& site = replay.program().sites[event.site];
    const uint64_t* words = log.wordsOf(event, thread.thread % kWarpSize);
    const bool bad = hasLane(event.flagged, thread.thread % kWarpSize);
    const bool now = acting && accesses[i] == latest->event;
    const TextStyle style{now ? Face::BoldCode : Face::Code, 17,
                          bad        ? canvas.theme.bad
                          : now      ? canvas.theme.text
                          : i < done ? canvas.theme.soft
                                     : canvas.theme.faint};
    Rect row = room.takeTop(kRowHeight);
    const Value value = replay::valueOfAccess(replay.program(), replay.map(), event, words,
                                              site.kind == SiteKind::Atomic ? kAtomicResultColumn : kValueColumn);
    canvas.text(row.takeLeft(56),
                site.kind == SiteKind::Load    ? "read"
                : site.kind == SiteKind::Store ? "write"
                                               : "atomic",
                style);
    canvas.text(row.takeRight(66),
                bad              ? "skipped"
                : site.bytes > 8 ? ""
                                 : value.roundedText(4),
                {style.face, style.size, style.colour, Align::Right}, 11);
    const std::string name = replay.map().nameAt(words[kAddressColumn], site.bytes);
    if (!canvas.textIfFits(row, name, style, 14)) canvas.paragraph(room, name, {style.face, 15, style.colour}, 2);
  }
  more(accesses.size() - end, "more to come");
}

}  // namespace

void drawThreadPanel(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  canvas.scrolling(rect, "thread", [&](Rect& room) {
    const replay::Replay* replay = frame.session.replay();
    if (replay == nullptr || replay->record().keptBlocks.empty()) return;
    const Launch& launch = replay->launch();
    const ThreadId thread = frame.session.selected;
    const uint32_t step = frame.session.playback.step();
    canvas.text(room.takeTop(26),
                fmt::format("Block {}, thread {}", pointText(launch.grid, thread.block),
                            pointText(launch.block, thread.thread)),
                {Face::Bold, 21, canvas.theme.ofBlock(thread.block)}, 13);
    canvas.text(
        room.takeTop(20, 10),
        fmt::format("warp {}, lane {} · click any thread", thread.thread / kWarpSize, thread.thread % kWarpSize),
        {Face::Plain, 16, canvas.theme.faint}, 12);

    const ThreadTrace& trace = replay->traceOf(thread);
    const replay::Piece* latest = replay->timeline().latestPiece(thread, step);
    if (const auto moment = latest != nullptr ? trace.momentOf(latest->event) : std::nullopt) {
      drawFormulas(canvas, room, trace, *moment);
      drawVariables(canvas, room, trace, trace.variablesAt(*moment, replay->record()), replay->program());
    } else if (latest != nullptr) {
      canvas.paragraph(
          room,
          trace.departed ? "No variables from here on: the interpreter computed something other than what was recorded."
                         : "Variables are not followed this far into so long a run.",
          {Face::Plain, 17, canvas.theme.warning});
    }
    drawAccesses(canvas, room, *replay, thread, latest, latest != nullptr && latest->step == step);
  });
}

}  // namespace warpwalk::ui
