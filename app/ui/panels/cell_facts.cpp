#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "trace/dimensions.hpp"
#include "ui/panels/inspector.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kTouchHeight = 40;

/// "row 2, column 3" for a cell of a buffer that is drawn as a matrix.
std::string placeText(const Array& array, uint64_t cell) {
  if (array.shape.size() < 2 || array.space == Space::Shared) return "";
  const uint64_t element = array.elementOf(cell);
  const uint64_t row = element / array.shape.back();
  const std::string column = fmt::format(", column {}", element % array.shape.back());
  return array.shape.size() == 2
             ? fmt::format("row {}{}", row, column)
             : fmt::format("slice {}, row {}{}", row / array.shape[1], row % array.shape[1], column);
}

void drawTouch(Frame& frame, Rect rect, const Array& array, const replay::Touch& touch, bool inside) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  const char* verb = touch.kind == AccessKind::Read ? "read" : touch.kind == AccessKind::Write ? "written" : "updated";
  const std::string name =
      fmt::format("{} by {} in step {}", verb, replay::threadText(replay.launch(), touch.thread), touch.step);
  if (canvas.link(rect, name, touch.step == frame.walk.step()).clicked) frame.walk.playback.playTo(touch.step);
  if (const auto pointer = canvas.pointer(); pointer && rect.contains(*pointer)) frame.hover = touch.thread;
  const Colour colour = touch.step <= frame.walk.step() ? canvas.theme.text : canvas.theme.faint;
  canvas.fill(rect.takeLeft(4, 7).inset(0, 4), canvas.theme.ofBlock(touch.thread.block), kSliverRadius);
  Rect first = rect.takeTop(21);
  first.takeRight(canvas.text(Rect(first).takeRight(130),
                              fmt::format("line {}, step {}", replay.siteOf(touch.step)->line.line, touch.step),
                              {Face::Plain, kCaptionText, canvas.theme.keyword, Align::Right}, kShrunkDigits),
                  kControlGap);
  const std::string value = !inside         ? "skipped"
                            : touch.defined ? Value{array.fieldOf(touch.cell).type, touch.bits}.roundedText(4)
                                            : "unset";
  canvas.text(first, fmt::format("{}: {}", verb, value),
              {touch.kind == AccessKind::Read ? Face::Plain : Face::Bold, kSecondaryText, colour}, kShrunkDigits);
  canvas.text(rect.takeTop(16), replay.launch().nameOf(touch.thread), {Face::Plain, kCaptionText, canvas.theme.soft},
              kShrunkDigits);
}

}  // namespace

void drawCellFacts(Frame& frame, Rect& room, CellId cell) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const Array& array = *replay.map().arrayInRange(cell.array.range);
  const bool inside = array.hasCell(cell.cell);
  canvas.text(room.takeTop(26), cellName(array, cell.cell),
              {Face::BoldCode, kFigureText, inside ? canvas.theme.text : canvas.theme.bad}, kShrunkText);
  const std::string place = !inside ? "out of bounds"
                            : cell.array.block != kNone
                                ? "shared, in block " + pointText(replay.launch().grid, cell.array.block)
                                : placeText(array, cell.cell);
  if (!place.empty())
    canvas.text(room.takeTop(22), place, {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
  const replay::CellState last = replay.memory().cellAt(cell.array, cell.cell, walk.playback.lastStep());
  const auto valueRow = [&](const char* when, const std::optional<Value>& value) {
    Rect row = room.takeTop(kInspectorRow + 2);
    canvas.text(row.takeLeft(80), when, {Face::Plain, kSecondaryText, canvas.theme.soft});
    canvas.text(row, value ? value->text() : "never written",
                {Face::Code, kDetailText, canvas.theme.text, Align::Right}, kShrunkDigits);
  };
  if (inside) valueRow("now", replay.memory().cellAt(cell.array, cell.cell, walk.step()).value);
  if (inside) valueRow("at the end", last.value);
  const Recording& recording = replay.recording();
  if (inside && cell.array.block == kNone && replay.launchIndex() + 1 == recording.launches.size()) {
    const auto& expected = recording.roleOf(cell.array.index()).expected;
    if (expected) valueRow("expected", expected->cell(array, cell.cell));
  }
  room.takeTop(kControlGap);
  Rect buttons = room.takeTop(28, kGroupGap);
  if (!last.touches.empty() && canvas.button(buttons.takeLeft(104, kControlGap), "Next access", false,
                                             "Run to the next access of this cell (N)")) {
    walk.runToNextAccess();
  }
  if (inside && canvas.button(buttons.takeLeft(138), "How it was made", false, "Show its tree")) {
    walk.explain({replay.launchIndex(), cell});
    walk.view = ViewKind::Tree;
  }
  const auto reads = static_cast<uint64_t>(std::ranges::count(last.touches, AccessKind::Read, &replay::Touch::kind));
  const bool whole = cell.array.block != kNone ? !replay.record().truncated : replay.record().hasAllEvents();
  canvas.text(room.takeTop(20, kTightGap),
              fmt::format("{}, {}{}", counted(reads, "read"), counted(last.touches.size() - reads, "write"),
                          whole ? "" : " in the kept steps"),
              {Face::Bold, kNoteText, canvas.theme.faint}, kShrunkText);
  canvas.rows(room, last.touches.size(), kTouchHeight,
              [&](size_t i, Rect row) { drawTouch(frame, row, array, last.touches[i], inside); });
}

}  // namespace warpwalk::ui
