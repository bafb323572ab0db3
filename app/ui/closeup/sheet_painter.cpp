#include "ui/closeup/sheet_painter.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/captions.hpp"
#include "replay/narration.hpp"
#include "ui/closeup/sheet_layout.hpp"

namespace warpwalk::ui {
namespace {

using replay::Activity;

/// From this height on, a cell of a matrix names the thread that accesses it, since no arrow does.
constexpr float kLeastCaptionedCell = 38;
constexpr float kLeastCaptionWidth = 44;

void paintThreeDots(const Canvas& canvas, Point centre, Point spacing, Colour colour) {
  for (const float place : {-1.0F, 0.0F, 1.0F}) canvas.surface().circle(centre + spacing * place, 1.5F, colour);
}

/// Whether a cell differs from its expected value, and shows what it holds at the end of the run.
bool showsWrongResult(const CloseScene& scene, const Sheet& sheet, int64_t cell) {
  const Recording& recording = scene.replay.recording();
  const bool atEnd = sheet.shows == Sheet::Shows::FinalValues || scene.memoryStep == scene.replay.timeline().lastStep();
  if (!atEnd || sheet.key.block != kNone || scene.replay.launchIndex() + 1 != recording.launches.size()) return false;
  return std::ranges::binary_search(recording.roleOf(sheet.key.index()).wrongCells, static_cast<uint64_t>(cell));
}

void paintFinalCell(const CloseScene& scene, const Sheet& sheet, int64_t cell, Rect rect) {
  if (!sheet.array.hasCell(cell)) return;
  const Canvas& canvas = scene.canvas;
  const auto value = scene.replay.memory().cellAt(sheet.key, cell, scene.replay.timeline().lastStep()).value;
  paintValueIn(canvas, rect, value, paintCellBox(canvas, rect, {.defined = value.has_value()}, std::nullopt, false));
  if (showsWrongResult(scene, sheet, cell)) canvas.outline(rect, canvas.theme.bad, kRowRadius, 2.5F);
  if (!scene.pointsAt(rect)) return;
  scene.pointed = {CellId{sheet.key, cell}};
  scene.pointed.words = fmt::format("{} {}: {}", cellName(sheet.array, cell), replay::lastMomentOf(scene.replay),
                                    value ? value->text() : "never written");
}

void paintLocalCell(const CloseScene& scene, const Sheet& sheet, int64_t cell, Rect rect) {
  const uint32_t start = scene.replay.program().variables[sheet.variable].frameOffset;
  const auto offset = static_cast<uint32_t>(start + sheet.array.offsetOfCell(cell));
  const auto* change = scene.study.historyOf(scene.framing.featured).changeAt({sheet.variable, offset}, scene.step);
  const auto value = change != nullptr ? std::optional(change->value) : std::nullopt;
  const bool now = change != nullptr && change->step == scene.step;

  const auto colour = value ? std::optional(scene.blockColour()) : std::nullopt;
  const Colour ink = paintCellBox(scene.canvas, rect, {.defined = value.has_value()}, colour, now);
  paintValueIn(scene.canvas, rect, value, ink, now);
  if (!scene.pointsAt(rect)) return;
  scene.pointed.words = cellName(sheet.array, cell) + (value ? " = " + value->text() : ": not set yet");
}

/// Writes below a thread of a strip what it does, or else the variable that the user has chosen.
void paintThreadCaption(const CloseScene& scene, uint32_t thread, Rect room, Activity activity, bool isOdd) {
  const Canvas& canvas = scene.canvas;
  const std::string& variable = scene.walk.tileVariable;
  const bool takesPart = activity > Activity::Waiting;
  if ((variable.empty() && !takesPart) || !scene.budget.allows(scene.replay, scene.idOf(thread))) return;

  replay::ThreadCaption caption;
  if (variable.empty()) {
    caption = replay::captionOf(scene.replay, scene.idOf(thread), scene.step);
  } else {
    caption.second = replay::variableText(scene.replay, scene.idOf(thread), scene.step, variable).value_or("");
  }
  const TextStyle style{Face::Code, kLabelText, takesPart ? canvas.theme.text : canvas.theme.soft, Align::Centre};
  // Where threads stand close together, each gets one line, twice as wide, and neighbours take turns at the two
  // heights.
  if (room.width < kLeastCaptionWidth) {
    Rect row = room.inset(-room.width / 2, 0).takeTop(kThreadCaptionHeight / 2 - 1);
    if (isOdd) row.y += row.height;
    if (caption.second.empty() || !canvas.textIfFits(row, caption.second, style, kShrunkText)) {
      canvas.textIfFits(row, caption.first, style, kShrunkText);
    }
    return;
  }
  for (const std::string& line : {caption.first, caption.second}) {
    const Rect row = Rect(room).takeTop(kThreadCaptionHeight / 2 - 1);
    if (!line.empty() && canvas.textIfFits(row, line, style, kShrunkText)) room.takeTop(row.height);
  }
}

void paintThreadsOfSheet(const CloseScene& scene, const Sheet& sheet) {
  sheet.forEachCell([&](int64_t index, Rect rect) {
    const auto thread = static_cast<uint32_t>(index);
    const Activity activity = replay::activityOf(scene.replay, scene.idOf(thread), scene.step);
    paintThread(scene, thread, rect, activity);
    if (!sheet.isStrip()) return;
    const bool isOdd = (sheet.columns.slotOf(index) - sheet.columns.slots().data()) % 2 != 0;
    paintThreadCaption(scene, thread, {rect.x - 1, rect.bottom() + 3, rect.width + 2, kThreadCaptionHeight}, activity,
                       isOdd);
  });
}

/// Says how many of the threads take part in the step, or which variable they show.
std::string noteOfThreads(const CloseScene& scene, const Sheet& sheet) {
  if (!scene.walk.tileVariable.empty()) return "showing " + scene.walk.tileVariable;
  const replay::ThreadRange threads = scene.framing.threads;
  uint32_t working = 0;
  for (uint32_t thread = threads.first; thread < threads.end; ++thread) {
    if (replay::activityOf(scene.replay, scene.idOf(thread), scene.step) >= Activity::Acting) ++working;
  }
  if (working == 0 || working == threads.size()) return sheet.note;
  return fmt::format("{} of {} work{}", working, threads.size(), working == 1 ? "s" : "");
}

/// Draws a line above each row that begins a slice.
void paintSliceLines(const CloseScene& scene, const Sheet& sheet) {
  const int64_t depth = sheet.form.rowsPerSlice;
  const std::vector<FoldedAxis::Slot>& rows = sheet.rows.slots();
  for (size_t index = 1; depth != 0 && index < rows.size(); ++index) {
    if (rows[index].isDots() || rows[index].indices.first % depth != 0) continue;
    const float y = sheet.origin.y + rows[index].start * sheet.pitch.y - kCellGap.y / 2;
    scene.canvas.line({sheet.origin.x - sheet.gutterWidth(), y}, {sheet.bounds().right() + 6, y},
                      scene.canvas.theme.soft, 1.5F);
  }
}

/// Draws small dots beside a sheet that stops short of the part that the threads use.
void paintOuterDots(const CloseScene& scene, const Sheet& sheet) {
  constexpr float kDistance = 8;
  if (sheet.columns.slots().empty() || sheet.rows.slots().empty()) return;
  const auto paintAt = [&](Point centre, Point spacing) {
    for (const float place : {-1.0F, 0.0F, 1.0F}) {
      scene.canvas.surface().circle(centre + spacing * place, 1, scene.canvas.theme.faint);
    }
  };

  // A matrix has them at the ends of its indices, since its sides have no room.
  const Rect bounds = sheet.bounds();
  const float y = sheet.isStrip() ? bounds.centre().y : bounds.y - kIndexRowHeight / 2;
  const Interval columns{sheet.columns.slots().front().indices.first, sheet.columns.slots().back().indices.last};
  if (columns.first > sheet.extent.columns.first) paintAt({bounds.x - kDistance, y}, {3.5F, 0});
  if (columns.last < sheet.extent.columns.last) paintAt({bounds.right() + kDistance, y}, {3.5F, 0});
  if (sheet.rows.slots().front().indices.first > sheet.extent.rows.first) paintAt({bounds.x - 10, bounds.y}, {0, 3.5F});
  if (sheet.rows.slots().back().indices.last < sheet.extent.rows.last) {
    paintAt({bounds.x - 10, bounds.bottom()}, {0, 3.5F});
  }
}

}  // namespace

void paintSheet(const CloseScene& scene, const Sheet& sheet) {
  paintDots(scene, sheet);
  paintSliceLines(scene, sheet);
  if (sheet.shows == Sheet::Shows::Threads) {
    Sheet labelled{
        .form = sheet.form, .extent = sheet.extent, .title = sheet.title, .note = noteOfThreads(scene, sheet)};
    labelled.label = sheet.label;
    paintSheetLabel(scene, labelled);
    return paintThreadsOfSheet(scene, sheet);
  }

  paintSheetLabel(scene, sheet);
  paintColumnIndices(scene, sheet);
  paintRowIndices(scene, sheet);
  sheet.forEachCell([&](int64_t cell, Rect rect) {
    if (sheet.shows == Sheet::Shows::FinalValues) return paintFinalCell(scene, sheet, cell, rect);
    if (sheet.shows == Sheet::Shows::LocalArray) return paintLocalCell(scene, sheet, cell, rect);
    paintArrayCell(scene, sheet, cell, rect);
  });
  if (sheet.shows == Sheet::Shows::Array && !sheet.isStrip()) ringFeaturedCells(scene, sheet);
}

void paintSheetLabel(const CloseScene& scene, const Sheet& sheet) {
  const Canvas& canvas = scene.canvas;
  const TextStyle title{Face::BoldCode, kDetailText, sheet.colour.value_or(canvas.theme.text)};
  const TextStyle note{Face::Plain, kLabelText, canvas.theme.soft};
  Rect room = sheet.label;
  if (!sheet.isStrip()) {
    room.takeLeft(canvas.text(room, sheet.title, title, kShrunkText), kItemGap);
    canvas.textIfFits(room, sheet.note, note, kShrunkText);
    return;
  }

  // Beside a strip, the note goes below the name.
  constexpr float kLineHeight = 18;
  room = room.inset(0, room.height / 2 - kLineHeight).moved({0, -kCellGap.y / 2});
  canvas.text(room.takeTop(kLineHeight), sheet.title, title, kShrunkText);
  if (!canvas.textIfFits(room, sheet.note, note, kShrunkText)) {
    canvas.textIfFits(room, trim(std::string_view(sheet.note).substr(sheet.note.find(", ") + 1)), note, kShrunkText);
  }
}

void paintColumnIndices(const CloseScene& scene, const Sheet& sheet) {
  const Canvas& canvas = scene.canvas;
  if (sheet.array.length() == 1 && sheet.array.element.isScalar() && !sheet.stray) return;
  const float y = sheet.hasIndicesBelow ? sheet.bounds().bottom() + 1 : sheet.origin.y - kIndexRowHeight;

  // An index that is wider than its cell reaches over the neighbours, whose own are then left out.
  float taken = std::numeric_limits<float>::lowest();
  for (const FoldedAxis::Slot& column : sheet.columns.slots()) {
    if (column.isDots()) continue;
    const bool outside = !sheet.form.whole().columns.holds(column.indices.first);
    const std::string name = sheet.columnName(column.indices.first);
    TextStyle style{Face::Code, kIndexText, outside ? canvas.theme.bad : canvas.theme.faint, Align::Centre};
    if (canvas.widthOf(name, style) > sheet.pitch.x - kCellGap.x) style.size = kShrunkText;

    const float width = canvas.widthOf(name, style);
    const Rect place{sheet.rectOf({}, column).centre().x - width / 2, y, width, kIndexRowHeight - 1};
    if (place.x < taken) continue;
    canvas.text(place, name, style);
    taken = place.right() + 4;
  }
}

void paintRowIndices(const CloseScene& scene, const Sheet& sheet) {
  const Canvas& canvas = scene.canvas;
  for (const FoldedAxis::Slot& row : sheet.rows.slots()) {
    if (row.isDots() || sheet.isStrip()) continue;
    const bool outside = !sheet.form.whole().rows.holds(row.indices.first);
    const Rect cell = sheet.rectOf(row, {});
    const Rect place{cell.x - sheet.gutterWidth(), cell.y, sheet.gutterWidth() - 6, cell.height};
    canvas.textIfFits(place, sheet.rowName(row.indices.first),
                      {Face::Code, kIndexText, outside ? canvas.theme.bad : canvas.theme.faint, Align::Right},
                      kShrunkText);
  }
}

void paintDots(const CloseScene& scene, const Sheet& sheet) {
  const Canvas& canvas = scene.canvas;
  paintOuterDots(scene, sheet);
  for (const FoldedAxis::Slot& row : sheet.rows.slots()) {
    for (const FoldedAxis::Slot& column : sheet.columns.slots()) {
      if (row.isDots() == column.isDots()) continue;
      const Rect rect = sheet.rectOf(row, column);
      const bool pointed = scene.pointsAt(rect);
      if (pointed) canvas.fill(rect, canvas.theme.control, kRowRadius);
      const Point spacing = row.isDots() ? Point{0, 4.5F} : Point{5.5F, 0};
      paintThreeDots(canvas, rect.centre(), spacing, pointed ? canvas.theme.text : canvas.theme.faint);

      const Interval indices = (row.isDots() ? row : column).indices;
      const char* noun = row.isDots() ? "row" : "column";
      if (sheet.isStrip()) noun = sheet.shows == Sheet::Shows::Threads ? "thread" : "cell";
      if (canvas.log != nullptr) {
        canvas.noteTarget(fmt::format("{} dots from {} {}", sheet.title, noun, indices.first), rect);
      }
      if (!pointed) continue;
      scene.pointed.dots = {sheet.idOf(row.isDots()), indices, (row.isDots() ? sheet.rowRoom : sheet.columnRoom).cells};
      scene.pointed.words = fmt::format("{} more. Click to open them.", counted(indices.size(), noun));
    }
  }
}

void paintArrayCell(const CloseScene& scene, const Sheet& sheet, int64_t cell, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const CellId id{sheet.key, cell};
  const CellLook look = lookInBlock(scene.replay, id, scene.study.block(), scene.memoryStep);
  const auto value = scene.replay.memory().cellAt(sheet.key, cell, scene.memoryStep).value;

  std::optional<Colour> colour = scene.palette.ofCell(look, sheet.key.range, value);
  if (colour && sheet.colour && scene.palette.colouring == Colouring::Block) colour = sheet.colour;
  const Colour ink = paintCellBox(canvas, rect, look, colour, look.now || scene.palette.lasts());
  if (showsWrongResult(scene, sheet, cell)) canvas.outline(rect, canvas.theme.bad, kRowRadius, 2.5F);
  markCell(scene, sheet.array, id, rect, value);
  if (look.outside) return;

  const bool isOfWarp = look.latest != nullptr && scene.framing.threads.holds(look.latest->thread.thread);
  const bool wantsCaption = scene.palette.colouring != Colouring::Block || (!sheet.isStrip() && look.now && isOfWarp);
  if (wantsCaption && rect.height >= kLeastCaptionedCell && look.latest != nullptr) {
    canvas.textIfFits(rect.takeBottom(15).moved({0, -1}), scene.palette.captionOf(look),
                      {Face::Code, kShrunkText, ink, Align::Centre}, kShrunkText);
  }
  paintValueIn(canvas, rect, value, ink, look.now);
}

void paintValueIn(const Canvas& canvas, Rect cell, const std::optional<Value>& value, Colour ink, bool bold) {
  const float size = std::clamp(cell.height * 0.56F, kNoteText, kSubtitleText);
  paintCellValue(canvas, cell.inset(2, 0), value, {bold ? Face::BoldCode : Face::Code, size, ink, Align::Centre});
}

void markCell(const CloseScene& scene, const Array& array, CellId cell, Rect rect, const std::optional<Value>& value) {
  const Canvas& canvas = scene.canvas;
  const Finding* finding = scene.walk.shownFinding();
  if (finding != nullptr && scene.walk.evidence().cell == cell) {
    canvas.outline(rect.inset(-2), severityColour(canvas.theme, *finding), kButtonRadius, 3);
  } else if (scene.highlight.cells.contains(cell)) {
    canvas.outline(rect, canvas.theme.text, kRowRadius, 1.5F);
  }

  if (canvas.log != nullptr && array.hasCell(cell.cell)) {
    const std::string whose = cell.array.block == kNone ? "" : fmt::format(" of block {}", cell.array.block);
    canvas.noteTarget(cellName(array, cell.cell) + whose, rect);
  }
  if (!scene.pointsAt(rect)) return;
  scene.pointed = {cell};
  scene.pointed.words = cellName(array, cell.cell) + (value ? " = " + value->text() : ": never written");
  if (!array.hasCell(cell.cell)) {
    scene.pointed.words = fmt::format("{} is outside {}, which has {}.", cellName(array, cell.cell), array.name,
                                      counted(array.length(), "element"));
  }
}

Rect paintThread(const CloseScene& scene, uint32_t thread, Rect rect, Activity activity) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  const ThreadId id = scene.idOf(thread);
  const Colour own = activity == Activity::Faulting ? theme.bad : scene.palette.ofThread(id);
  Colour fill = activity >= Activity::Acting ? own : theme.control;
  Colour ink = activity >= Activity::Acting ? theme.ink : theme.faint;
  if (activity == Activity::FailingTest || scene.step == 0) {
    fill = mix(theme.well, own, 0.35F);
    ink = theme.text;
  }

  // Threads are round, so that they never look like memory. A long name stretches the circle.
  const std::string name = threadName(scene.replay.launch().block, thread);
  const TextStyle style{Face::BoldCode, kLabelText, ink, Align::Centre};
  const float width = std::min(std::max(rect.height, canvas.widthOf(name, style) + 12), rect.width + 2);
  const Rect tile = rect.inset((rect.width - width) / 2, std::max(rect.height - width, 0.0F) / 2);
  canvas.fill(tile, fill, tile.height / 2);

  // A matrix of threads has no room below each for a variable, which therefore takes the name's place.
  std::optional<std::string> shown;
  const bool isInMatrix = scene.replay.launch().block.rank() > 1 && scene.framing.threads == scene.study.allThreads();
  if (isInMatrix && !scene.walk.tileVariable.empty() && scene.budget.allows(scene.replay, id)) {
    shown = replay::variableText(scene.replay, id, scene.step, scene.walk.tileVariable).value_or("");
  }
  if (!canvas.textIfFits(tile.inset(1, 0), shown.value_or(name), style, kShrunkText) && name.starts_with('t')) {
    canvas.textIfFits(tile, name.substr(1), style, kShrunkText);
  }

  const Finding* finding = scene.walk.shownFinding();
  const auto acts = [&](const replay::Evidence::Act& act) { return act.where.thread == id; };
  if (finding != nullptr && std::ranges::any_of(scene.walk.evidence().acts, acts)) {
    canvas.outline(tile.inset(-3), severityColour(theme, *finding), tile.height / 2 + 3, 3);
  } else if (thread == scene.framing.featured || scene.highlight.threads.contains(id)) {
    canvas.outline(tile.inset(-2), theme.text, tile.height / 2 + 2, thread == scene.framing.featured ? 2.5F : 1.5F);
  }

  if (canvas.log != nullptr) canvas.noteTarget(fmt::format("thread {}:{}", id.block, thread), tile);
  if (scene.pointsAt(tile)) {
    const auto [first, second] = replay::captionOf(scene.replay, id, scene.step);
    scene.pointed = {id};
    scene.pointed.words = trim(fmt::format("{}\n{} {}", scene.replay.launch().nameOf(id), first, second));
  }
  return tile;
}

std::span<const replay::Access> latestAccessesOf(const replay::BlockStudy& study, uint32_t thread, uint32_t step) {
  const std::span<const replay::Access> all = study.accesses.of(thread);
  const auto end = std::ranges::upper_bound(all, step, {}, &replay::Access::step);
  if (end == all.begin() || step == study.replay.timeline().lastStep()) return {};
  return std::ranges::equal_range(all, std::prev(end)->step, {}, &replay::Access::step);
}

void ringFeaturedCells(const CloseScene& scene, const Sheet& sheet) {
  for (const replay::Access& access : latestAccessesOf(scene.study, scene.framing.featured, scene.step)) {
    if (access.range != sheet.key.range || !sheet.showsCell(access.cell)) continue;
    const Colour colour = faded(scene.canvas.theme.text, access.step == scene.step ? 1 : 0.6F);
    scene.canvas.outline(sheet.rectOf(access.cell)->inset(-2), colour, kButtonRadius, 2.5F);
  }
}

}  // namespace warpwalk::ui
