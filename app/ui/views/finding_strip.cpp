#include "ui/views/finding_strip.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kStripHeight = 92;
constexpr float kActWidth = 204;
constexpr float kActGap = 52;

/// Draws one of the finding's accesses: a tile for its thread, and an arrow between that and the cell.
void drawAct(Frame& frame, size_t index, Rect tile, Rect cell) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const replay::Replay& replay = *frame.walk.replay();
  const auto [where, step, value] = frame.walk.evidence().acts[index];
  const Site& site = replay.program().sites[where.site];

  const bool current = step == frame.walk.step();
  const Colour blockColour = theme.ofBlock(where.thread.block);
  canvas.fill(tile, current ? blockColour : mix(theme.well, blockColour, 0.35F), kPanelRadius);

  const Colour ink = current ? theme.ink : theme.text;
  Rect room = tile.inset(6, 4);
  const float lineHeight = room.height / 3;
  canvas.text(room.takeTop(lineHeight), replay.launch().nameOf(where.thread),
              {Face::Bold, kDetailText, ink, Align::Centre}, kShrunkText);
  // Only a store shows its value. What a racing read gets depends on the order, and the picture shows only one.
  const bool stores = site.kind == SiteKind::Store && value;
  const std::string_view verb = site.isAccess() ? verbOf(site) : "computes";
  canvas.text(room.takeTop(lineHeight), fmt::format("{}{}", verb, stores ? " " + value->roundedText(4) : ""),
              {Face::BoldCode, kBodyText, ink, Align::Centre}, kShrunkText);
  canvas.text(room, fmt::format("line {}, {}", site.line.line, step ? fmt::format("step {}", *step) : "not kept"),
              {Face::Plain, kNoteText, ink, Align::Centre}, kShrunkText);
  if (canvas.control(tile, fmt::format("act {}", index)).clicked) frame.walk.showAct(index);

  const bool leftOfCell = tile.x < cell.x;
  Point from{leftOfCell ? tile.right() + 3 : tile.x - 3, tile.centre().y};
  Point to{leftOfCell ? cell.x - 3 : cell.right() + 3, tile.centre().y};
  if (site.kind == SiteKind::Load) std::swap(from, to);
  canvas.arrow({from, from, to, to}, 1, theme.text, 2.5F, 11);
}

/// Paints a large cell with its name and its value. `marked` says that the finding is about this cell.
void paintCloseCell(const Frame& frame, CellId id, Rect rect, bool marked) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const replay::Replay& replay = *frame.walk.replay();
  const Array& array = *replay.map().arrayInRange(id.array.range);
  const bool invalid = !array.hasCell(id.cell) || array.freed;
  const auto value = invalid ? std::nullopt : replay.memory().cellAt(id.array, id.cell, frame.walk.step()).value;

  if (marked) {
    const Colour alarm = severityColour(theme, *frame.walk.shownFinding());
    canvas.fill(rect, mix(theme.well, alarm, 0.3F), kFieldRadius);
    canvas.outline(rect, alarm, kFieldRadius, 2.5F);
  } else if (value) {
    canvas.fill(rect, theme.control, kFieldRadius);
  } else {
    canvas.dashedOutline(rect, invalid ? theme.bad : theme.faint);
  }

  Rect room = rect.inset(4, 6);
  canvas.text(room.takeTop(22), cellName(array, id.cell),
              {Face::Code, kSecondaryText, invalid ? theme.bad : theme.soft, Align::Centre}, kShrunkDigits);
  if (invalid) {
    canvas.text(room, array.freed ? "freed" : "outside",
                {Face::Plain, kSecondaryText, theme.bad, Align::Centre, TextRole::Words}, kShrunkText);
  } else {
    const TextRole role = value ? TextRole::CellValue : TextRole::Words;
    canvas.text(room, value ? value->roundedText(4) : "?",
                {Face::BoldCode, kFigureText, theme.text, Align::Centre, role}, kShrunkText);
  }
}

/// Paints the marked cell in a row with the array's cells that lead up to it. Returns where the marked one is.
Rect paintWithNeighbours(const Frame& frame, CellId marked, Rect room) {
  constexpr int64_t kNeighbours = 3;
  constexpr float kEllipsisShare = 0.3F;  // Of a cell's width.
  const Array& array = *frame.walk.replay()->map().arrayInRange(marked.array.range);
  const auto count = static_cast<int64_t>(array.cellCount());
  const float width = std::min(room.width / (kNeighbours + 1 + kEllipsisShare), 124.0F);
  const auto takeCell = [&] { return room.takeLeft(width - 4, kTightGap); };
  const auto paintEllipsis = [&] {
    frame.canvas.text(room.takeLeft(width * kEllipsisShare), "...",
                      {Face::Plain, kSubtitleText, frame.canvas.theme.faint, Align::Centre});
  };

  // For a cell outside the array, the neighbours are the array's first or last cells.
  const bool beforeArray = marked.cell < 0;
  const int64_t end = std::min(beforeArray ? kNeighbours : marked.cell, count);
  const int64_t first = std::max<int64_t>(end - kNeighbours, 0);

  Rect markedRect;
  if (beforeArray) markedRect = takeCell();
  if (marked.cell < -1) paintEllipsis();
  for (int64_t cell = first; cell < end; ++cell) paintCloseCell(frame, {marked.array, cell}, takeCell(), false);
  if (marked.cell > count) paintEllipsis();
  if (!beforeArray) markedRect = takeCell();
  paintCloseCell(frame, marked, markedRect, true);
  return markedRect;
}

/// Paints a tile for each group of threads in the finding, in the colour that the picture gives them.
void paintThreadGroups(const Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Finding& finding = *frame.walk.shownFinding();
  const Launch& launch = frame.walk.replay()->launch();
  constexpr size_t kMostShown = 4;
  const size_t count = std::min(finding.threadGroups.size(), kMostShown);
  const float width = room.width / real(count);

  for (size_t i = 0; i < count; ++i) {
    const ThreadGroup& group = finding.threadGroups[i];
    const Rect tile = room.takeLeft(width).inset(3, 0);
    const Colour colour = colourOfThreadGroup(canvas.theme, finding, group);
    canvas.fill(tile, mix(canvas.theme.well, colour, 0.22F), kPanelRadius);
    canvas.outline(tile, colour, kPanelRadius, 2);

    Rect text = tile.inset(10, 5);
    const bool one = group.threads.size() == 1;
    const std::string who =
        one ? "thread " + pointText(launch.block, group.threads[0]) : counted(group.threads.size(), "thread");
    canvas.text(text.takeTop(24), fmt::format("{} of block {}", who, pointText(launch.grid, finding.witness.block)),
                {Face::Bold, kDetailText, canvas.theme.text}, kShrunkText);
    canvas.paragraph(text, one ? inSingular(group.text) : group.text, {Face::Plain, kSecondaryText, canvas.theme.text});
  }
}

/// Draws the cell between the two accesses that conflict in it.
void drawTwoActs(Frame& frame, CellId cell, Rect room) {
  constexpr float kWidestCell = 190;
  room = room.inset(std::max(room.width - 2 * (kActWidth + kActGap) - kWidestCell, 0.0F) / 2, 0);
  const Rect left = room.takeLeft(kActWidth, kActGap);
  const Rect right = room.takeRight(kActWidth, kActGap);
  paintCloseCell(frame, cell, room, true);
  drawAct(frame, 0, left, room);
  drawAct(frame, 1, right, room);
}

/// Draws the cell among its neighbours, and the access at that end of the row which the cell is at.
void drawOneAct(Frame& frame, CellId cell, Rect room) {
  const bool beforeArray = cell.cell < 0;
  Rect tile = beforeArray ? room.takeLeft(kActWidth, kActGap) : room.takeRight(kActWidth, kActGap);
  const Rect cellRect = paintWithNeighbours(frame, cell, room);
  if (!beforeArray) tile.x = cellRect.right() + kActGap;
  drawAct(frame, 0, tile, cellRect);
}

/// Paints an element of the results that is unwritten or wrong, with a sentence in place of an access.
void paintBadResult(const Frame& frame, CellId cell, Rect room) {
  const Finding& finding = *frame.walk.shownFinding();
  const Rect cellRect = paintWithNeighbours(frame, cell, room.takeLeft(room.width - kActWidth - kActGap));

  const bool unwritten = finding.kind == FindingKind::UnwrittenOutput;
  if (!unwritten && finding.kind != FindingKind::WrongResult && finding.kind != FindingKind::Rounding) return;
  std::string sentence = unwritten ? "No thread wrote this element" : "Another value was expected for this element";
  if (finding.count != 1) {
    sentence += fmt::format(", {} {} more", unwritten ? "nor" : "and for", grouped(finding.count - 1));
  }

  Rect words{cellRect.right() + 18, room.y + 4, room.right() - cellRect.right() - 18, room.height};
  frame.canvas.paragraph(words, sentence + ".", {Face::Plain, kDetailText, frame.canvas.theme.text});
}

}  // namespace

void drawFindingStrip(Frame& frame, Rect& room) {
  const Finding& finding = *frame.walk.shownFinding();
  const replay::Evidence evidence = frame.walk.evidence();
  if (!evidence.cell && finding.threadGroups.empty()) return;

  const Canvas& canvas = frame.canvas;
  Rect strip = room.takeTop(kStripHeight, kControlGap).inset(-10, 0);
  canvas.fill(strip, canvas.theme.well, kPanelRadius);
  strip = strip.inset(8);
  const bool closed =
      canvas.button(strip.takeRight(28, kItemGap).takeTop(28), "×", false, "Stop showing this finding (Esc)");

  if (!finding.threadGroups.empty()) {
    paintThreadGroups(frame, strip);
  } else if (evidence.acts.size() == 2) {
    drawTwoActs(frame, *evidence.cell, strip);
  } else if (evidence.acts.size() == 1) {
    drawOneAct(frame, *evidence.cell, strip);
  } else {
    paintBadResult(frame, *evidence.cell, strip);
  }

  if (closed) frame.walk.hideFinding();
}

}  // namespace warpwalk::ui
