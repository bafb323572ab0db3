#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "replay/narration.hpp"
#include "trace/dimensions.hpp"
#include "ui/panels/inspector/inspector.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kTouchHeight = 40;

/// Returns "row 2, column 3" for a cell of a buffer that is drawn as a matrix, and nothing for any other.
std::string matrixPlaceText(const Array& array, uint64_t cell) {
  if (array.shape.size() < 2 || array.space == Space::Shared) return "";
  const uint64_t element = array.elementOf(cell);
  const uint64_t row = element / array.shape.back();
  const std::string column = fmt::format(", column {}", element % array.shape.back());
  return array.shape.size() == 2
             ? fmt::format("row {}{}", row, column)
             : fmt::format("slice {}, row {}{}", row / array.shape[1], row % array.shape[1], column);
}

/// Says where the cell is, as far as its name does not.
std::string placeText(const Launch& launch, const Array& array, CellId cell) {
  if (!array.hasCell(cell.cell)) return "out of bounds";
  if (cell.array.block != kNone) return "shared, in block " + pointText(launch.grid, cell.array.block);
  return matrixPlaceText(array, cell.cell);
}

const char* participleOf(AccessKind kind) {
  switch (kind) {
    case AccessKind::Read: return "read";
    case AccessKind::Write: return "written";
    default: return "updated";
  }
}

std::string valueTextOfTouch(const Array& array, const replay::Touch& touch, bool inBounds) {
  if (!inBounds) return "skipped";
  return touch.defined ? Value{array.fieldOf(touch.cell).type, touch.bits}.roundedText(4) : "unset";
}

/// Draws one access of the cell in two lines: what it did and when, and then its thread. A click goes to its step.
void drawTouch(Frame& frame, Rect rect, const Array& array, const replay::Touch& touch, bool inBounds) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  const char* verb = participleOf(touch.kind);
  const std::string name =
      fmt::format("{} by {} in step {}", verb, replay::threadText(replay.launch(), touch.thread), touch.step);
  if (canvas.link(rect, name, touch.step == frame.walk.step()).clicked) frame.walk.playback.playTo(touch.step);
  if (const auto pointer = canvas.pointer(); pointer && rect.contains(*pointer)) frame.hover = touch.thread;

  canvas.fill(rect.takeLeft(4, 7).inset(0, 4), canvas.theme.ofBlock(touch.thread.block), kSliverRadius);
  Rect first = rect.takeTop(21);
  const std::string when = fmt::format("line {}, step {}", replay.siteOf(touch.step)->line.line, touch.step);
  first.takeRight(canvas.text(Rect(first).takeRight(130), when,
                              {Face::Plain, kCaptionText, canvas.theme.keyword, Align::Right}, kShrunkDigits),
                  kControlGap);

  const Colour colour = touch.step <= frame.walk.step() ? canvas.theme.text : canvas.theme.faint;
  canvas.text(first, fmt::format("{}: {}", verb, valueTextOfTouch(array, touch, inBounds)),
              {touch.kind == AccessKind::Read ? Face::Plain : Face::Bold, kSecondaryText, colour}, kShrunkDigits);
  canvas.text(rect.takeTop(16), replay.launch().nameOf(touch.thread), {Face::Plain, kCaptionText, canvas.theme.soft},
              kShrunkDigits);
}

/// Returns the result with wrong cells that this one is a part of, or null.
const CheckedResult* wrongResultWith(const replay::Replay& replay, CellId cell) {
  if (cell.array.block != kNone) return nullptr;
  const CheckedResult* result = replay.recording().wrongResultIn(replay.launchIndex(), cell.array.index());
  return result != nullptr && result->array.hasCell(cell.cell) ? result : nullptr;
}

/// Writes the cell's value now and at the end. In the last launch, it adds the expected value.
void paintCellValues(const Frame& frame, Rect& room, CellId cell, const std::optional<Value>& finalValue) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  const auto paintRow = [&](const char* when, const std::optional<Value>& value) {
    Rect row = room.takeTop(kInspectorRow + 2);
    canvas.text(row.takeLeft(80), when, {Face::Plain, kSecondaryText, canvas.theme.soft});
    canvas.text(row, value ? value->text() : "never written",
                {Face::Code, kDetailText, canvas.theme.text, Align::Right}, kShrunkDigits);
  };
  paintRow("now", replay.memory().cellAt(cell.array, cell.cell, frame.walk.step()).value);
  paintRow(replay::lastMomentOf(replay), finalValue);

  const Recording& recording = replay.recording();
  if (const CheckedResult* result = wrongResultWith(replay, cell); result != nullptr && recording.isProgram()) {
    return paintRow("expected", result->expected.cell(result->array, cell.cell));
  }
  if (cell.array.block != kNone || replay.launchIndex() + 1 != recording.launches.size()) return;
  if (const auto& expected = recording.roleOf(cell.array.index()).expected) {
    paintRow("expected", expected->cell(*replay.map().arrayInRange(cell.array.range), cell.cell));
  }
}

/// Counts the reads and the writes, and says if steps that were not kept may have more.
std::string touchCountText(const LaunchRecord& record, CellId cell, const replay::CellState& state) {
  const auto reads = static_cast<uint64_t>(std::ranges::count(state.touches, AccessKind::Read, &replay::Touch::kind));
  const bool complete = cell.array.block != kNone ? !record.truncated : record.hasAllEvents();
  return fmt::format("{}, {}{}", counted(reads, "read"), counted(state.touches.size() - reads, "write"),
                     complete ? "" : " in the kept steps");
}

}  // namespace

void drawCellFacts(Frame& frame, Rect& room, CellId cell) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const Array& array = *replay.map().arrayInRange(cell.array.range);
  const bool inBounds = array.hasCell(cell.cell);
  const replay::CellState atEnd = replay.memory().cellAt(cell.array, cell.cell, walk.playback.lastStep());

  canvas.text(room.takeTop(26), cellName(array, cell.cell),
              {Face::BoldCode, kFigureText, inBounds ? canvas.theme.text : canvas.theme.bad}, kShrunkText);
  if (const std::string place = placeText(replay.launch(), array, cell); !place.empty()) {
    canvas.text(room.takeTop(22), place, {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
  }
  if (inBounds) paintCellValues(frame, room, cell, atEnd.value);

  room.takeTop(kControlGap);
  Rect buttons = room.takeTop(28, kGroupGap);
  if (!atEnd.touches.empty() && canvas.button(buttons.takeLeft(104, kControlGap), "Next access", false,
                                              "Run to the next access of this cell (N)")) {
    walk.runToNextAccess();
  }
  if (inBounds && canvas.button(buttons.takeLeft(138), "How it was made", false, "Follow its value back")) {
    const CheckedResult* result = wrongResultWith(replay, cell);
    walk.explain({replay.launchIndex(), cell});
    walk.view = result != nullptr && result->isWrong(cell.cell) ? ViewKind::Wrong : ViewKind::Tree;
  }

  const bool isOfBuffer = inBounds && cell.array.block == kNone;
  const uint32_t writer =
      isOfBuffer ? replay.record().writerOf(cell.array.index(), array.offsetOfCell(cell.cell)) : kNone;
  if (writer != kNone && !replay.record().keeps(writer)) {
    canvas.paragraph(
        room, fmt::format("Block {} wrote it. Its steps were not kept.", pointText(replay.launch().grid, writer)),
        {Face::Plain, kNoteText, canvas.theme.soft}, kTightGap);
  }

  canvas.text(room.takeTop(20, kTightGap), touchCountText(replay.record(), cell, atEnd),
              {Face::Bold, kNoteText, canvas.theme.faint}, kShrunkText);
  canvas.rows(room, atEnd.touches.size(), kTouchHeight,
              [&](size_t i, Rect row) { drawTouch(frame, row, array, atEnd.touches[i], inBounds); });
}

}  // namespace warpwalk::ui
