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

/// A thread, and what it does to the cell beside it.
void drawAct(Frame& frame, size_t index, Rect tile, Rect cell) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const replay::Replay& replay = *frame.walk.replay();
  const auto [where, step, value] = frame.walk.evidence().acts[index];
  const Site& site = replay.program().sites[where.site];
  const bool current = step == frame.walk.step();
  const Colour own = theme.ofBlock(where.thread.block);
  canvas.fill(tile, current ? own : mix(theme.well, own, 0.35F), kPanelRadius);
  const Colour ink = current ? theme.ink : theme.text;
  Rect room = tile.inset(6, 4);
  const float line = room.height / 3;
  canvas.text(room.takeTop(line), replay.launch().nameOf(where.thread), {Face::Bold, kDetailText, ink, Align::Centre},
              kShrunkText);
  // What a racing read gets depends on the order, and the picture's order is only one.
  const bool stores = site.kind == SiteKind::Store && value;
  canvas.text(room.takeTop(line), fmt::format("{}{}", verbOf(site), stores ? " " + value->roundedText(4) : ""),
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

void drawCloseCell(const Frame& frame, CellId id, Rect rect, bool marked) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const replay::Replay& replay = *frame.walk.replay();
  const Array& array = *replay.map().arrayInRange(id.array.range);
  const bool ghost = !array.hasCell(id.cell) || array.freed;
  const auto value = ghost ? std::nullopt : replay.memory().cellAt(id.array, id.cell, frame.walk.step()).value;
  if (marked || value) {
    canvas.fill(rect, marked ? mix(theme.well, alarmOf(theme, *frame.walk.shownFinding()), 0.3F) : theme.control,
                kFieldRadius);
  }
  if (marked) canvas.outline(rect, alarmOf(theme, *frame.walk.shownFinding()), kFieldRadius, 2.5F);
  if (!marked && !value) canvas.dashedOutline(rect, ghost ? theme.bad : theme.faint);
  Rect room = rect.inset(4, 6);
  canvas.text(room.takeTop(22), cellName(array, id.cell),
              {Face::Code, kSecondaryText, ghost ? theme.bad : theme.soft, Align::Centre}, kShrunkDigits);
  canvas.text(room,
              value         ? value->roundedText(4)
              : array.freed ? "freed"
              : ghost       ? "outside"
                            : "?",
              {ghost ? Face::Plain : Face::BoldCode, ghost ? kSecondaryText : kFigureText,
               ghost ? theme.bad : theme.text, Align::Centre, value ? TextRole::CellValue : TextRole::Words},
              kShrunkText);
}

/// The cells that lead up to the marked one. Returns its place.
Rect drawNeighbours(const Frame& frame, CellId marked, Rect room) {
  const Array& array = *frame.walk.replay()->map().arrayInRange(marked.array.range);
  const auto count = static_cast<int64_t>(array.cellCount());
  constexpr int64_t kShown = 4;
  const float width = std::min(room.width / (kShown + 0.3F), 124.0F);
  // Far outside, the neighbours that matter are those at the array's end.
  const int64_t last = marked.cell < 0 ? std::min(kShown - 1, count) - 1 : std::min(marked.cell, count) - 1;
  const int64_t first = std::max<int64_t>(last - (kShown - 2), 0);
  const auto place = [&] { return room.takeLeft(width - 4, kTightGap); };
  const auto gap = [&](bool skips) {
    if (skips) {
      frame.canvas.text(room.takeLeft(width * 0.3F), "…",
                        {Face::Plain, kSubtitleText, frame.canvas.theme.faint, Align::Centre});
    }
  };
  Rect own = marked.cell < 0 ? place() : Rect{};
  gap(marked.cell < -1);
  for (int64_t cell = first; cell <= last; ++cell) drawCloseCell(frame, {marked.array, cell}, place(), false);
  gap(marked.cell > count);
  if (marked.cell >= 0) own = place();
  drawCloseCell(frame, marked, own, true);
  return own;
}

void drawPartyLegend(const Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Finding& finding = *frame.walk.shownFinding();
  const Launch& launch = frame.walk.replay()->launch();
  constexpr size_t kMostShown = 4;
  const size_t count = std::min(finding.threadGroups.size(), kMostShown);
  const float width = room.width / real(count);
  for (size_t i = 0; i < count; ++i) {
    const ThreadGroup& party = finding.threadGroups[i];
    const Rect tile = room.takeLeft(width).inset(3, 0);
    const Colour colour = colourOfParty(canvas.theme, finding, party);
    canvas.fill(tile, mix(canvas.theme.well, colour, 0.22F), kPanelRadius);
    canvas.outline(tile, colour, kPanelRadius, 2);
    Rect text = tile.inset(10, 5);
    const bool one = party.threads.size() == 1;
    canvas.text(text.takeTop(24),
                fmt::format("{} of block {}",
                            one ? "thread " + pointText(launch.block, party.threads[0])
                                : counted(party.threads.size(), "thread"),
                            pointText(launch.grid, finding.witness.block)),
                {Face::Bold, kDetailText, canvas.theme.text}, kShrunkText);
    canvas.paragraph(text, one ? inSingular(party.text) : party.text, {Face::Plain, kSecondaryText, canvas.theme.text});
  }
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
    drawPartyLegend(frame, strip);
  } else if (evidence.acts.size() == 2) {
    strip = strip.inset(std::max(strip.width - 2 * (kActWidth + kActGap) - 190, 0.0F) / 2, 0);
    const Rect left = strip.takeLeft(kActWidth, kActGap);
    const Rect right = strip.takeRight(kActWidth, kActGap);
    drawCloseCell(frame, *evidence.cell, strip, true);
    drawAct(frame, 0, left, strip);
    drawAct(frame, 1, right, strip);
  } else if (evidence.acts.size() == 1) {
    // The thread stands at the end of the row that its cell is at.
    const bool before = evidence.cell->cell < 0;
    Rect tile = before ? strip.takeLeft(kActWidth, kActGap) : strip.takeRight(kActWidth, kActGap);
    const Rect cell = drawNeighbours(frame, *evidence.cell, strip);
    if (!before) tile.x = cell.right() + kActGap;
    drawAct(frame, 0, tile, cell);
  } else {
    const Rect cell = drawNeighbours(frame, *evidence.cell, strip.takeLeft(strip.width - kActWidth - kActGap));
    Rect words{cell.right() + 18, strip.y + 4, strip.right() - cell.right() - 18, strip.height};
    const bool unwritten = finding.kind == FindingKind::UnwrittenOutput;
    const std::string others =
        finding.count == 1 ? ""
                           : fmt::format(", {} {} more", unwritten ? "nor" : "and for", grouped(finding.count - 1));
    canvas.paragraph(words,
                     fmt::format("{} this element{}.",
                                 unwritten ? "No thread wrote" : "The serial version has another value for", others),
                     {Face::Plain, kDetailText, canvas.theme.text});
  }
  if (closed) frame.walk.hideFinding();
}

}  // namespace warpwalk::ui
