#include <fmt/ranges.h>

#include "ui/scene/array_layout.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

/// How much of its colour a cell keeps after the step that accessed it.
constexpr float kEarlierTint = 0.4F;
/// The room above a cell that its index takes.
constexpr float kIndexAboveCell = 16;
/// From this height on, a cell with no index above it has its name inside.
constexpr float kLeastSelfNamedHeight = 52;
/// A total spells out at most this many partial results.
constexpr uint64_t kMostSpelledParts = 16;

float roundingOf(Rect rect) { return rect.height < kLeastMarkedHeight ? 0 : std::min(rect.height / 8, 5.0F); }

/// Draws a slot outside the array, crossed out if a thread has accessed it. Returns the colour for text on it.
Colour paintGhostCell(const Canvas& canvas, Rect rect, const CellLook& look) {
  const Theme& theme = canvas.theme;
  const bool tiny = rect.height < kLeastMarkedHeight;
  const Colour ink = look.now ? theme.ink : theme.text;
  if (look.latest == nullptr) {
    if (!tiny) canvas.dashedOutline(rect, mix(theme.panel, theme.bad, 0.45F));
    return ink;
  }

  canvas.fill(rect, mix(theme.well, theme.bad, look.now || tiny ? 1 : 0.35F), roundingOf(rect));
  if (tiny) return ink;

  // The cross moves up where there is a caption below it.
  const float reach = std::min(rect.width, rect.height) / 6;
  const Point centre = rect.centre() - Point{0, rect.height >= kLeastTwoLineHeight ? 5.0F : 0};
  for (const Point arm : {Point{reach, reach}, Point{-reach, reach}}) canvas.line(centre - arm, centre + arm, ink, 2);
  return ink;
}

/// Draws a cell in its colour, which is dimmed unless `bright` is set. Returns the colour for text on it.
Colour paintColouredCell(const Canvas& canvas, Rect rect, const CellLook& look, Colour colour, bool bright) {
  const Theme& theme = canvas.theme;
  const bool tiny = rect.height < kLeastMarkedHeight;
  const float rounding = roundingOf(rect);
  canvas.fill(rect, bright ? colour : mix(theme.well, colour, kEarlierTint), rounding);

  // A written cell has a triangle in its top right corner.
  if (look.written && !tiny) {
    const float side = std::min(rect.height / 3.2F, 13.0F);
    const Point corner{rect.right() - 1.5F, rect.y + 1.5F};
    canvas.triangle(corner - Point{side, 0}, corner, corner + Point{0, side}, bright ? theme.ink : colour);
  }

  // A cell that was accessed and has no defined value is marked as a mistake.
  if (!look.defined && tiny) canvas.fill(rect, theme.bad);
  if (!look.defined && !tiny) canvas.outline(rect, theme.bad, rounding, 2);
  return bright ? theme.ink : theme.text;
}

/// Draws a cell that has no colour, dashed if it has no value either. Returns the colour for text on it.
Colour paintPlainCell(const Canvas& canvas, Rect rect, const CellLook& look) {
  constexpr float kLeastDashedHeight = 22;
  const Theme& theme = canvas.theme;
  if (rect.height < (look.defined ? kLeastMarkedHeight : kLeastDashedHeight)) {
    canvas.fill(rect, look.defined ? theme.line : theme.control);
  } else if (look.defined) {
    canvas.fill(rect, theme.well, roundingOf(rect));
    canvas.outline(rect, theme.line, roundingOf(rect));
  } else {
    canvas.dashedOutline(rect.inset(1), mix(theme.line, theme.faint, 0.5F));
  }
  return look.defined ? theme.soft : theme.faint;
}

/// Draws a pass's bracket above some cells of one row.
void paintBracket(const Canvas& canvas, Rect firstCell, Rect lastCell, uint32_t pass, Colour colour) {
  const float left = firstCell.x;
  const float right = lastCell.right();
  const float y = firstCell.y - 22;
  canvas.stroke(std::array<Point, 4>{{{left + 1, y + 5}, {left + 1, y}, {right - 1, y}, {right - 1, y + 5}}}, colour,
                1.3F);

  const Rect label{left, y - 17, right - left, 15};
  const TextStyle style{Face::Plain, kLabelText, colour, Align::Centre};
  if (!canvas.textIfFits(label, fmt::format("pass {}", pass), style, kShrunkText)) {
    canvas.textIfFits(label, fmt::to_string(pass), style, kShrunkText);
  }
}

void paintBrackets(const Scene& scene, const ArrayBox& box) {
  // The current pass stands out, but only in the loop that the brackets are about: other loops have the same numbers.
  const uint32_t currentPass = scene.replay.timeline().steps()[scene.step].pass;
  const auto touches = scene.replay.memory().touchesOf(box.key);
  const Site* site = scene.replay.siteOf(scene.step);
  const bool inThatLoop =
      site != nullptr && !touches.empty() && site->loop == scene.replay.siteOf(touches[0].step)->loop;

  for (const PassBracket& bracket : box.brackets) {
    const bool current = inThatLoop && bracket.pass == currentPass;
    const Colour colour = current ? scene.canvas.theme.text : scene.canvas.theme.faint;

    // A bracket whose cells wrap is drawn in one piece for each row.
    const uint32_t lastSlot = box.slotOf(bracket.last);
    uint32_t first = box.slotOf(bracket.first);
    while (first <= lastSlot) {
      const uint32_t last = std::min(lastSlot, (first / box.cells.columns + 1) * box.cells.columns - 1);
      paintBracket(scene.canvas, box.cells.boxOf(first), box.cells.boxOf(last), bracket.pass, colour);
      first = last + 1;
    }
  }
}

/// Whether a box shows the final contents of a buffer, in a run whose results are not those expected.
bool showsFaultyResults(const Scene& scene, const ArrayBox& box) {
  const Recording& recording = scene.replay.recording();
  const bool atEnd = scene.memoryStep == scene.replay.timeline().lastStep();
  const bool isFinal = box.shows == ArrayBox::Shows::Final || (box.shows == ArrayBox::Shows::Now && atEnd);
  const bool isLastLaunch = scene.replay.launchIndex() + 1 == recording.launches.size();
  if (!isFinal || !isLastLaunch || box.key.block != kNone) return false;
  return recording.has(FindingKind::WrongResult) || recording.has(FindingKind::UnwrittenOutput);
}

/// Whether a cell of such a box has an expected value, and has a wrong value or none.
bool differsFromExpected(const Scene& scene, const ArrayBox& box, int64_t cell) {
  const auto& role = scene.replay.recording().roleOf(box.key.index());
  if (!role.expected || !role.expected->cell(*box.array, cell)) return false;
  return !valueIn(scene.replay, box, cell, scene.memoryStep) || std::ranges::binary_search(role.wrongCells, cell);
}

/// Whether the shown finding is that elements of this array were never written, and the box shows the final contents.
bool marksUnwrittenCells(const Scene& scene, const ArrayBox& box) {
  const Finding* finding = scene.walk.shownFinding();
  if (finding == nullptr || finding->kind != FindingKind::UnwrittenOutput || finding->array != box.array->name) {
    return false;
  }
  if (box.shows == ArrayBox::Shows::Now) return scene.step == scene.replay.timeline().lastStep();
  return box.shows == ArrayBox::Shows::Final;
}

void markAsWrong(const Canvas& canvas, Rect cell) {
  if (cell.height < kLeastGappedHeight) return canvas.fill(cell, canvas.theme.bad);
  canvas.outline(cell, canvas.theme.bad, roundingOf(cell), cell.height < kLeastMarkedHeight ? 1 : 2.5F);
}

/// Returns a cell's index. For a struct, the first member has a text such as "3.x", and the others only ".y".
std::string indexText(const ArrayBox& box, uint32_t slot) {
  const int64_t cell = box.cellOf(slot);
  const auto fields = std::ssize(box.array->element.fields);
  // The cell is negative for a ghost before the array.
  const int64_t field = (cell % fields + fields) % fields;

  const std::string& path = box.array->element.fields[field].name;
  const std::string member = path.substr(std::min(path.rfind('.'), path.size()));
  return field == 0 ? fmt::to_string(cell / fields) + member : member;
}

void paintIndexAbove(const Canvas& canvas, const ArrayBox& box, uint32_t slot, Rect cell) {
  const Rect above{cell.x - 1, cell.y - kIndexAboveCell, cell.width + 2, kIndexAboveCell - 1};
  const TextStyle style{Face::Code, kLabelText, box.isGhost(slot) ? canvas.theme.bad : canvas.theme.faint,
                        Align::Centre};

  // A member's name that is too long loses letters from its end. A number is never cut short.
  std::string index = indexText(box, slot);
  while (!canvas.textIfFits(above, index, style, kShrunkDigits)) {
    const bool endsInMemberName = index.size() > 2 && index.find('.') < index.size() - 1;
    if (!endsInMemberName) return;
    index.pop_back();
  }
}

/// Draws as much of a cell's index, caption and value as its size allows.
void paintCellText(const Scene& scene, const ArrayBox& box, uint32_t slot, Rect rect, const CellLook& look,
                   Colour ink) {
  const Canvas& canvas = scene.canvas;
  const bool ghost = box.isGhost(slot);
  const int64_t cell = box.cellOf(slot);
  if (canvas.log != nullptr && box.shows == ArrayBox::Shows::Now && !ghost) {
    const std::string whose = box.key.block == kNone ? "" : fmt::format(" of block {}", box.key.block);
    canvas.noteTarget(cellName(*box.array, cell) + whose, rect);
  }

  // The index goes above the cell if the layout has left room there, and otherwise inside a large cell.
  Rect room = rect.inset(2, 0);
  const TextStyle small{Face::Code, rect.height >= 70 ? kNoteText : kIndexText, ink, Align::Centre};
  if (box.indexed) {
    paintIndexAbove(canvas, box, slot, rect);
  } else if (rect.height >= kLeastSelfNamedHeight) {
    const Rect top = room.takeTop(small.size + 4).moved({0, 1});
    if (ghost || !canvas.textIfFits(top.inset(8, 0), cellName(*box.array, cell), small, kIndexText)) {
      canvas.textIfFits(top, indexText(box, slot), small, kShrunkDigits);
    }
  }

  // The caption goes at the bottom. A cell that nothing has accessed has an empty one, which takes no room.
  if (rect.height >= kLeastTwoLineHeight) {
    const Rect bottom = Rect(room).takeBottom(small.size).moved({0, -2});
    const bool fits = canvas.textIfFits(bottom, scene.palette.captionOf(look), small, kShrunkDigits);
    if (fits && look.latest != nullptr) room.takeBottom(small.size);
  }

  if (ghost) return;
  const float size = std::min({room.height - 1, rect.height / 2 + 6, kLargestCellText});
  paintCellValue(canvas, room, valueIn(scene.replay, box, cell, scene.memoryStep),
                 {look.now ? Face::BoldCode : Face::Code, size, ink, Align::Centre});
}

/// Draws the background of a cell or of a square of cells. Returns the colour for text on it.
Colour paintCell(const Scene& scene, const ArrayBox& box, uint32_t slot, Rect rect, const CellLook& look) {
  const bool ghostSlot = box.isGhost(slot);
  if (look.outside || (ghostSlot && look.latest == nullptr)) return paintGhostCell(scene.canvas, rect, look);

  std::optional<Value> value;
  if (scene.palette.colouring == Colouring::Value && !ghostSlot) {
    value = valueIn(scene.replay, box, box.cellOf(slot), scene.memoryStep);
  }
  const std::optional<Colour> colour = scene.palette.ofCell(look, box.key.range, value);
  if (!colour) return paintPlainCell(scene.canvas, rect, look);
  return paintColouredCell(scene.canvas, rect, look, *colour, look.now || scene.palette.lasts());
}

void outlineHighlightedCells(const Scene& scene, const ArrayBox& box) {
  if (box.shows != ArrayBox::Shows::Now || box.cells.count == 0) return;

  const auto& cells = scene.highlight.cells;
  Rect previous;
  for (auto id = cells.lower_bound({box.key, INT64_MIN}); id != cells.end() && id->array == box.key; ++id) {
    const Rect rect = box.cells.boxOf(box.slotOf(id->cell));
    // A tiny cell gets an enlarged outline, which stands for its neighbours too.
    if (!rect.overlaps(scene.view) || (rect.height < 5 && rect.overlaps(previous))) continue;
    previous = rect.atLeast(6);
    scene.canvas.outline(previous, scene.canvas.theme.text, roundingOf(rect), rect.height < 14 ? 1.3F : 2.5F);
  }
}

/// Returns the style in which an array's rasters show its accesses, and its wrong results at the end.
RasterStyle rasterStyleOf(const Scene& scene, const ArrayBox& box) {
  RasterStyle style = rasterStyleAt(scene.replay, scene.canvas.theme, scene.memoryStep);
  style.earlierTint = scene.palette.lasts() ? 1 : kEarlierTint;
  // An image that is mostly wrong says more by its look than as a red rectangle.
  const auto isMostlyWrong = [&] {
    return 2 * scene.replay.recording().roleOf(box.key.index()).wrongCells.size() > box.array->cellCount();
  };
  style.marksWrong = showsFaultyResults(scene, box) && !(box.image && isMostlyWrong());
  if (marksUnwrittenCells(scene, box)) style.unset = style.bad;
  return style;
}

/// Whether an array has so many small cells that a raster draws them faster, and no worse, than shapes do.
bool suitsRaster(const ArrayBox& box) {
  constexpr float kLeastArea = 32 * 32 * 9;
  const Lattice& cells = box.cells;
  const float sliceArea = real(cells.columns) * cells.pitch.x * real(cells.rows) * cells.pitch.y;
  const bool isLarge = cells.columns * cells.rows >= 1024 && (cells.slices() == 1 || sliceArea >= kLeastArea);
  return box.shows == ArrayBox::Shows::Now && cells.box.y < kLeastGappedHeight && isLarge &&
         (box.key.block == kNone || sliceArea >= kLeastArea);
}

void paintAsRaster(const Scene& scene, const ArrayBox& box) {
  constexpr float kLeastSquare = 2;
  RasterStyle style = rasterStyleOf(scene, box);
  if (scene.palette.colouring == Colouring::Value) setColourMap(style, scene.palette.scaleOf(box.key.range));

  const Lattice& cells = box.cells;
  for (const Patch& patch : cells.patchesIn(scene.view)) {
    const uint32_t firstSlot = cells.slotOf(patch.slice, 0, 0);
    const Point corner = cells.boxOf(firstSlot).corner();
    const CellGrid grid{cells.columns, cells.rows, box.cellOf(firstSlot), cells.columns};
    scene.rasters.paint(scene.canvas, scene.replay, scene.palette, {box.key, grid, style.shading}, style,
                        {corner.x, corner.y, real(cells.columns) * cells.pitch.x, real(cells.rows) * cells.pitch.y},
                        kLeastSquare);
  }
}

/// Marks the ghosts that have been accessed, which a raster leaves out. Each is large enough to be seen.
void paintStrays(const Scene& scene, const ArrayBox& box) {
  const uint32_t ghosts = std::max(box.ghostsBefore, box.ghostsAfter);
  if (ghosts == 0) return;
  const auto reach = static_cast<int64_t>(box.image ? box.image->rowCells : ghosts);

  const replay::Touch touch;
  Rect previous;
  for (const auto [cell, step] : scene.rasters.straysOf(scene.replay, box.key, reach)) {
    const Rect rect = box.cells.boxOf(box.slotOf(cell));
    if (step > scene.memoryStep || !rect.overlaps(scene.view) || previous.contains(rect.centre())) continue;
    previous = rect.atLeast(3);
    paintGhostCell(scene.canvas, previous, {.latest = &touch, .now = step == scene.memoryStep, .outside = true});
  }
}

void paintCellByCell(const Scene& scene, const ArrayBox& box) {
  const bool marksUnwritten = marksUnwrittenCells(scene, box);
  const bool marksWrong = showsFaultyResults(scene, box);
  // The index above a cell may be in view when the cell is not.
  for (const Patch& patch : box.cells.patchesIn(scene.view.inset(0, -kIndexAboveCell))) {
    const std::vector<CellLook>& looks = scene.looks.of(scene.replay, box, patch);
    box.cells.forEachSquare(patch, [&](uint32_t square, uint32_t slot, Rect rect) {
      const CellLook& look = looks[square];
      if (rect.height < kLeastGappedHeight && patch.bin == 1) {
        rect = {rect.x, rect.y, box.cells.pitch.x, box.cells.pitch.y};
      }
      const Colour ink = paintCell(scene, box, slot, rect, look);

      if (!box.isGhost(slot)) {
        const bool unwritten = marksUnwritten && !look.defined;
        if (unwritten || (marksWrong && differsFromExpected(scene, box, box.cellOf(slot)))) {
          markAsWrong(scene.canvas, rect);
        }
      }
      if (rect.height >= kShrunkDigits + 2) paintCellText(scene, box, slot, rect, look, ink);
    });
  }
}

/// Draws the ramp between the words for its ends, and takes their width from the left of `row`.
void paintRamp(const Canvas& canvas, Rect& row, std::string_view lowest, std::string_view highest, int shades) {
  const TextStyle style{Face::Plain, kCaptionText, canvas.theme.faint};
  row.takeLeft(canvas.text(row, lowest, style), kItemGap);
  for (int shade = 0; shade < shades; ++shade) {
    canvas.fill(row.takeLeft(4).inset(0, 4), rampAt(static_cast<float>(shade) / static_cast<float>(shades - 1)));
  }
  row.takeLeft(kItemGap);
  row.takeLeft(canvas.text(row, highest, style), 2 * kSectionGap);
}

/// Draws each array's scale of values. If they do not all fit, it returns false and draws nothing.
bool paintScales(const Canvas& canvas, Rect row, const Palette& palette) {
  const std::vector<Palette::Scale> scales = palette.scales();
  const TextStyle nameStyle{Face::BoldCode, kCaptionText, canvas.theme.soft};
  const auto textOf = [](double number) { return Value::of(Scalar::F64, number).roundedText(3); };

  float spare = row.width;
  for (const auto& [array, range] : scales) {
    spare -= canvas.widthOf(array->name, nameStyle) + 3 * kItemGap + 2 * kSectionGap +
             canvas.widthOf(textOf(range.lowest) + textOf(range.highest), {Face::Plain, kCaptionText}) + 2;
  }
  const int shades = scales.empty() ? 0 : std::min(static_cast<int>(spare / 4 / real(scales.size())), 30);
  if (shades < 5) return false;

  for (const auto& [array, range] : scales) {
    row.takeLeft(canvas.text(row, array->name, nameStyle), kItemGap);
    paintRamp(canvas, row, textOf(range.lowest), textOf(range.highest), shades);
  }
  return true;
}

void paintImageLegend(const Canvas& canvas, Rect row, bool outOfBounds) {
  canvas.legendEntry(row, "not written yet", [&](Rect box) { paintHatching(canvas, box.inset(-2)); });
  canvas.legendEntry(row, mix(rgb(0x808080), canvas.theme.blocks[0], 0.6F), "read in this step, in its block's colour");
  if (outOfBounds) canvas.legendEntry(row, canvas.theme.bad, "out of bounds");
}

}  // namespace

void paintCellValue(const Canvas& canvas, Rect rect, const std::optional<Value>& value, TextStyle style) {
  if (!value) {
    canvas.textIfFits(rect, "?", style, kShrunkDigits);
    return;
  }
  style.role = TextRole::CellValue;
  for (const int digits : {3, 2, 1}) {
    if (canvas.textIfFits(rect, value->roundedText(digits), style, kShrunkDigits)) return;
  }
}

void paintArray(const Scene& scene, const ArrayBox& box) {
  paintBrackets(scene, box);
  if (box.image) {
    paintImage(scene, box, rasterStyleOf(scene, box));
    paintStrays(scene, box);
  } else if (suitsRaster(box)) {
    paintAsRaster(scene, box);
    paintStrays(scene, box);
  } else {
    paintCellByCell(scene, box);
  }
  outlineHighlightedCells(scene, box);
}

Colour paintCellBox(const Canvas& canvas, Rect rect, const CellLook& look, std::optional<Colour> colour, bool bright) {
  if (look.outside) return paintGhostCell(canvas, rect, look);
  return colour ? paintColouredCell(canvas, rect, look, *colour, bright) : paintPlainCell(canvas, rect, look);
}

void paintSliceLabels(const Scene& scene, const Lattice& lattice, uint32_t skipped, const char* form) {
  constexpr float kSliceLabelHeight = 14;
  if (lattice.slices() < 2 || lattice.box.y < 12) return;
  const bool slicesWrap = lattice.slices() > lattice.slicesAcross;
  if (slicesWrap && lattice.sliceGap.y < kSliceLabelHeight) return;

  for (const Patch& patch : lattice.patchesIn(scene.view)) {
    const Rect first = lattice.boxOf(lattice.slotOf(patch.slice, 0, 0));
    const Rect above{first.x, first.y - (kSliceLabelHeight + 1), real(lattice.columns) * lattice.pitch.x,
                     kSliceLabelHeight};
    scene.canvas.textIfFits(above, fmt::format(fmt::runtime(form), int64_t{patch.slice} - skipped),
                            {Face::Code, kLabelText, scene.canvas.theme.faint}, kShrunkDigits);
  }
}

void paintArrayLabel(const Scene& scene, const ArrayBox& box) {
  constexpr float kLeastTitleScale = 0.58F;
  constexpr float kLeastNoteScale = 0.75F;
  const Canvas& canvas = scene.canvas;
  if (!box.indexed) paintSliceLabels(scene, box.cells, box.ghostsBefore > 0 ? 1 : 0, "[{}]");

  const bool inBlock = box.key.block != kNone && box.shows == ArrayBox::Shows::Now;
  const Colour behind = inBlock ? canvas.theme.well : canvas.theme.panel;
  const float scale = std::min(box.label.height / kLabelHeight, 1.0F);
  Rect label = Rect(box.label).takeBottom(kLabelHeight * scale);

  // When the user has zoomed in on a large array, its label stays in the corner of the view, over the cells.
  const bool cellsInView = box.cells.bounds().overlaps(scene.view.inset(0, kLabelHeight));
  if (!inBlock && cellsInView && !scene.view.inset(-1).contains(label.corner())) {
    label.x = std::max(label.x, scene.view.x);
    label.y = std::max(label.y, scene.view.y);
    const float width = canvas.widthOf(box.title, {Face::BoldCode, kLeadText}) +
                        canvas.widthOf(box.note, {Face::Plain, kNoteText}) + 14;
    canvas.fill({label.x, label.y, width, label.height}, behind);
  }

  if (!label.overlaps(scene.view) || scale < kLeastTitleScale) return;
  if (!box.title.empty()) {
    label.takeLeft(canvas.label(label, box.title, {Face::BoldCode, kLeadText * scale, canvas.theme.text}, behind),
                   8 * scale);
  }

  // A long note is cut to its first word. If even that does not fit, it is left out, unless there is no title.
  if (scale < kLeastNoteScale) return;
  const auto fits = [&](std::string_view words) {
    return canvas.widthOf(words, {Face::Plain, kShrunkDigits}) <= label.width;
  };
  std::string_view note = box.note;
  if (!fits(note)) note = note.substr(0, note.find(' '));
  if (box.title.empty() || fits(note)) {
    canvas.label(label, note, {Face::Plain, kNoteText * scale, canvas.theme.faint}, behind);
  }
}

void paintTotal(const Scene& scene, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const Recording& recording = scene.replay.recording();
  const Total& total = *recording.total();
  const Array& buffer = recording.kernels().buffers[total.buffer];
  rect.height = kTotalSize.y;
  rect.takeTop(28);

  std::vector<std::string> parts;
  for (uint64_t cell = 0; cell < std::min<uint64_t>(buffer.cellCount(), kMostSpelledParts); ++cell) {
    const auto part = recording.kernels().memory.back()[total.buffer].cell(buffer, cell);
    parts.push_back(part ? part->roundedText(4) : "?");
  }
  const std::string result = total.value ? total.value->text() : "?";
  const std::string spelled = total.combine == "sum"
                                  ? fmt::format("{} = {}", fmt::join(parts, " + "), result)
                                  : fmt::format("{}({}) = {}", total.combine, fmt::join(parts, ", "), result);

  // The first line spells out the partial results if there are several and they all fit. Otherwise it names their
  // buffer.
  const Rect firstLine = rect.takeTop(27);
  const TextStyle style{Face::BoldCode, kFigureText, canvas.theme.text};
  const bool canSpell = parts.size() >= 2 && parts.size() == buffer.cellCount();
  if (!canSpell || !canvas.textIfFits(firstLine, spelled, style, kNoteText)) {
    canvas.text(firstLine, fmt::format("{} of {} = {}", total.combine, buffer.name, result), style, kLabelText);
  }

  const bool wrong = !total.value || recording.has(FindingKind::WrongResult);
  const bool same = total.value && total.value->bits == total.expected.bits;
  const std::string expected = total.expected.text();
  std::string comparison = fmt::format("The serial version gives {}{}", expected, same ? " too" : "");
  Colour colour = canvas.theme.good;
  if (wrong) {
    comparison = "But the serial version gives " + expected;
    colour = canvas.theme.bad;
  } else if (recording.hasErrors()) {
    // A bad read gives 0 here, and anything on a GPU.
    comparison = same ? "That is right only by luck" : comparison;
    colour = canvas.theme.warning;
  }
  canvas.text(rect, comparison, {Face::Bold, kDetailText, colour}, kShrunkText);
}

void paintLegend(const Canvas& canvas, Rect rect, const Palette& palette, bool reads, bool outOfBounds) {
  const bool byValue = palette.colouring == Colouring::Value;
  if (palette.showsImages && palette.colouring == Colouring::Block) return paintImageLegend(canvas, rect, outOfBounds);
  if (byValue && paintScales(canvas, rect, palette)) return;
  if (palette.colouring != Colouring::Block) {
    return paintRamp(canvas, rect, palette.ends().first, palette.ends().second, 40);
  }

  // Each entry's sample is drawn by the code that draws the cells.
  const auto addEntry = [&](const char* words, const CellLook& look) {
    canvas.legendEntry(rect, words, [&](Rect box) {
      if (look.outside) {
        paintGhostCell(canvas, box.inset(-2), look);
      } else if (look.latest != nullptr) {
        paintColouredCell(canvas, box.inset(-2), look, canvas.theme.blocks[0], look.now);
      } else {
        paintPlainCell(canvas, box.inset(-2), look);
      }
    });
  };

  const replay::Touch touch;
  if (reads) addEntry("read", {.defined = true, .latest = &touch, .now = true});
  addEntry("written", {.defined = true, .latest = &touch, .now = true, .written = true});
  addEntry("earlier", {.defined = true, .latest = &touch, .written = !reads});
  if (reads) addEntry("not touched", {.defined = true});
  addEntry("never written", {});
  if (outOfBounds) addEntry("out of bounds", {.latest = &touch, .now = true, .outside = true});
}

}  // namespace warpwalk::ui
