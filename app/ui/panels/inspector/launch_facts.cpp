#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/panels/inspector/inspector.hpp"

namespace warpwalk::ui {
namespace {

/// An H100 or H200 in its SXM form has this many SMs.
constexpr uint32_t kMultiprocessors = 132;
constexpr uint32_t kMultiprocessorsInARow = 33;
/// They are threadIdx, blockIdx, blockDim and gridDim.
constexpr size_t kBuiltinVariables = 4;

std::string textOf(const replay::IndexRange& range, std::string_view between = " to ") {
  if (range.lowest > range.highest) return "none";
  return range.lowest == range.highest ? fmt::to_string(range.lowest)
                                       : fmt::format("{}{}{}", range.lowest, between, range.highest);
}

void drawRanges(Frame& frame, Rect& room, const std::vector<replay::IndexRange>& ranges) {
  for (const replay::IndexRange& range : ranges) {
    drawVariableRow(frame, room.takeTop(kInspectorRow), range.name, textOf(range));
  }
  room.takeTop(kControlGap);
}

/// Draws a table with a row for each built-in, and a column for each axis.
void drawBuiltins(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const std::vector<replay::IndexRange> ranges = replay::builtinRanges(frame.walk.replay()->launch());
  const size_t axes = ranges.size() / kBuiltinVariables;
  Rect head = Rect(room).takeTop(20);
  canvas.heading(room, "BUILT-INS");
  if (axes == 1) return drawRanges(frame, room, ranges);

  // The columns are taken from the right, so the axes go backwards.
  const float width = (room.width - 84) / real(axes);
  for (size_t axis = axes; axis-- > 0;) {
    canvas.text(head.takeRight(width), std::string{'.', "xyz"[axis]},
                {Face::BoldCode, kNoteText, canvas.theme.faint, Align::Right});
  }

  for (size_t first = 0; first < ranges.size(); first += axes) {
    Rect row = room.takeTop(kInspectorRow);
    for (size_t axis = axes; axis-- > 0;) {
      const Rect cell = row.takeRight(width).takeRight(width - 4);
      const TextStyle style{Face::Code, kDetailText, canvas.theme.text, Align::Right};
      // Three columns of "0 to 3" would read as one sentence.
      if (axes == 3 || !canvas.textIfFits(cell, textOf(ranges[first + axis]), style, kNoteText)) {
        canvas.text(cell, textOf(ranges[first + axis], ".."), style, kShrunkDigits);
      }
    }
    canvas.text(row, ranges[first].name.substr(0, ranges[first].name.find('.')),
                {Face::Code, kDetailText, canvas.theme.soft}, kShrunkText);
  }
  room.takeTop(kControlGap);
}

void drawTraffic(const Canvas& canvas, Rect& room, const replay::Replay& replay) {
  const LaunchRecord& record = replay.record();
  canvas.heading(room, "GLOBAL MEMORY, AS WRITTEN");
  const bool whole = record.hasAllEvents();
  const std::string reads =
      whole ? counted(replay.memory().bufferReads(), "read") : counted(record.cost.globalLoadRequests, "request");
  canvas.paragraph(
      room, fmt::format("{}, which fetch {} of 32 bytes", reads, counted(record.cost.globalLoadSectors, "sector")),
      {Face::Plain, kNoteText, canvas.theme.text}, kControlGap);
}

/// Draws a square for each SM of an H100, and colours as many as there are blocks.
void drawMultiprocessors(const Canvas& canvas, Rect& room, uint32_t blocks) {
  canvas.heading(room, "ON AN H100");
  const float pitch = room.width / kMultiprocessorsInARow;
  const Point corner =
      room.takeTop(pitch * real(divideRoundingUp(kMultiprocessors, kMultiprocessorsInARow)), kTightGap).corner();
  for (uint32_t i = 0; i < kMultiprocessors; ++i) {
    const uint32_t row = i / kMultiprocessorsInARow;
    canvas.fill(
        {corner.x + real(i % kMultiprocessorsInARow) * pitch, corner.y + real(row) * pitch, pitch - 1.5F, pitch - 1.5F},
        i < blocks ? canvas.theme.ofBlock(i) : canvas.theme.controlHover);
  }

  canvas.paragraph(room,
                   blocks >= kMultiprocessors
                       ? fmt::format("There are blocks for all its {} multiprocessors.", kMultiprocessors)
                       : fmt::format("{} can use only {} of its {} multiprocessors.", counted(blocks, "block"), blocks,
                                     kMultiprocessors),
                   {Face::Plain, kNoteText, canvas.theme.text}, 0);
}

/// Returns a heading that says how much of the launch the variables' ranges cover.
std::string headingOfIndices(const replay::Replay& replay) {
  const size_t kept = replay.record().keptBlocks.size();
  if (kept < replay.launch().blockCount()) return fmt::format("INDICES IN {} KEPT BLOCKS", grouped(kept));
  return replay.record().truncated ? "INDICES IN THE KEPT STEPS" : "INDICES, OVER ALL THREADS";
}

}  // namespace

void drawLaunchFacts(Frame& frame, const Target& target, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  drawBuiltins(frame, room);

  // The ranges are null while they are being worked out.
  const std::vector<replay::IndexRange>* variables = frame.walk.variableRanges();
  if (replay.record().isKept() && (variables == nullptr || !variables->empty())) {
    canvas.heading(room, headingOfIndices(replay));
    if (variables != nullptr) {
      drawRanges(frame, room, *variables);
    } else {
      canvas.paragraph(room, "Going through the threads.", {Face::Plain, kNoteText, canvas.theme.faint});
    }
  }

  if (replay.record().refused || !target.shows(lesson::Panel::Memory)) return;
  drawTraffic(canvas, room, replay);
  drawMultiprocessors(canvas, room, replay.launch().blockCount());
}

}  // namespace warpwalk::ui
