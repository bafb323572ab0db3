#include <fmt/ranges.h>

#include "ui/scene/array_layout.hpp"
#include "ui/scene/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kEarlierTint = 0.4F;

float roundingOf(Rect rect) { return rect.height < 10 ? 0 : std::min(rect.height / 8, 5.0F); }

/// Draws a cell's background, and returns the colour for text on it. With `lasts`, a colour is not dimmed after its
/// step.
Colour paintCell(const Canvas& canvas, Rect rect, const CellLook& look, std::optional<Colour> colour, bool ghost,
                 bool lasts) {
  const Theme& theme = canvas.theme;
  const float rounding = roundingOf(rect);
  const bool touched = look.latest != nullptr;
  if (ghost) {
    if (touched) canvas.fill(rect, mix(theme.well, theme.bad, look.now || rect.height < 10 ? 1 : 0.35F), rounding);
    if (!touched && rect.height >= 10) canvas.dashedOutline(rect, mix(theme.panel, theme.bad, 0.45F));
    const Point reach = Point{1, 1} * (std::min(rect.width, rect.height) / 6);
    const Point centre = rect.centre() - Point{0, rect.height >= 34 ? 5.0F : 0};
    for (const float side : {1.0F, -1.0F}) {
      if (touched && rect.height >= 10) {
        canvas.line(centre - Point{reach.x * side, reach.y}, centre + Point{reach.x * side, reach.y},
                    look.now ? theme.ink : theme.text, 2);
      }
    }
    return look.now ? theme.ink : theme.text;
  }
  if (colour) {
    const bool bright = look.now || lasts;
    canvas.fill(rect, bright ? *colour : mix(theme.well, *colour, kEarlierTint), rounding);
    const float corner = std::min(rect.height / 3.2F, 13.0F);
    const Point top{rect.right() - 1.5F, rect.y + 1.5F};
    if (look.written && rect.height >= 10) {
      canvas.triangle(top - Point{corner, 0}, top, top + Point{0, corner}, bright ? theme.ink : *colour);
    }
    if (!look.defined) rect.height < 10 ? canvas.fill(rect, theme.bad) : canvas.outline(rect, theme.bad, rounding, 2);
    return bright ? theme.ink : theme.text;
  }
  if (rect.height < 10 || (rect.height < 22 && !look.defined)) {
    canvas.fill(rect, look.defined ? theme.line : theme.control);
  } else if (look.defined) {
    canvas.fill(rect, theme.well, rounding);
    canvas.outline(rect, theme.line, rounding);
  } else {
    canvas.dashedOutline(rect.inset(1), mix(theme.line, theme.faint, 0.5F));
  }
  return look.defined ? theme.soft : theme.faint;
}

void paintValue(const Canvas& canvas, Rect rect, const std::optional<Value>& value, TextStyle style) {
  if (!value) return void(canvas.textIfFits(rect, "?", style, kShrunkDigits));
  style.role = TextRole::CellValue;
  for (const int digits : {3, 2, 1}) {
    if (canvas.textIfFits(rect, value->roundedText(digits), style, kShrunkDigits)) return;
  }
}

void paintBrackets(const Scene& scene, const ArrayBox& box) {
  const uint32_t currentPass = scene.replay.timeline().steps()[scene.step].pass;
  const auto touches = scene.replay.memory().touchesOf(box.key);
  // Another loop's passes have the same numbers.
  const Site* site = scene.replay.siteOf(scene.step);
  const bool inThatLoop =
      site != nullptr && !touches.empty() && site->loop == scene.replay.siteOf(touches[0].step)->loop;
  for (const PassBracket& bracket : box.brackets) {
    const Colour colour =
        inThatLoop && bracket.pass == currentPass ? scene.canvas.theme.text : scene.canvas.theme.faint;
    for (uint32_t first = box.slotOf(bracket.first), end = box.slotOf(bracket.last); first <= end;) {
      const uint32_t last = std::min(end, (first / box.cells.columns + 1) * box.cells.columns - 1);
      const Rect left = box.cells.boxOf(first);
      const float right = box.cells.boxOf(last).right();
      const float y = left.y - 22;
      scene.canvas.stroke(
          std::array<Point, 4>{{{left.x + 1, y + 5}, {left.x + 1, y}, {right - 1, y}, {right - 1, y + 5}}}, colour,
          1.3F);
      const Rect label{left.x, y - 17, right - left.x, 15};
      const TextStyle style{Face::Plain, kLabelText, colour, Align::Centre};
      if (!scene.canvas.textIfFits(label, fmt::format("pass {}", bracket.pass), style, kShrunkText)) {
        scene.canvas.textIfFits(label, fmt::to_string(bracket.pass), style, kShrunkText);
      }
      first = last + 1;
    }
  }
}

bool differsFromExpected(const Scene& scene, const ArrayBox& box, int64_t cell, uint32_t step) {
  const Recording& recording = scene.replay.recording();
  const bool isFinal = box.shows == ArrayBox::Shows::Final ||
                       (box.shows == ArrayBox::Shows::Now && step == scene.replay.timeline().lastStep());
  if (!isFinal || box.key.block != kNone || scene.replay.launchIndex() + 1 != recording.launches.size() ||
      !(recording.has(FindingKind::WrongResult) || recording.has(FindingKind::UnwrittenOutput))) {
    return false;
  }
  const auto& contents = recording.roleOf(box.key.index()).expected;
  const auto expected = contents ? contents->cell(*box.array, cell) : std::nullopt;
  const auto actual = valueIn(scene.replay, box, cell, step);
  return expected && (!actual || std::ranges::binary_search(recording.roleOf(box.key.index()).wrongCells, cell));
}

/// Whether the shown finding is about the elements of this array that nothing wrote, and they are all to be seen.
bool showsGaps(const Scene& scene, const ArrayBox& box) {
  const Finding* finding = scene.walk.shownFinding();
  return finding != nullptr && finding->kind == FindingKind::UnwrittenOutput && finding->array == box.array->name &&
         box.shows != ArrayBox::Shows::Expected &&
         (box.shows == ArrayBox::Shows::Final || scene.step == scene.replay.timeline().lastStep());
}

std::string indexText(const ArrayBox& box, uint32_t slot) {
  const int64_t cell = box.cellOf(slot);
  const auto fields = std::ssize(box.array->element.fields);
  const int64_t field = (cell % fields + fields) % fields;
  const std::string& name = box.array->element.fields[field].name;
  return (field == 0 ? fmt::to_string(cell / fields) : "") + name.substr(std::min(name.rfind('.'), name.size()));
}

void paintCellText(const Scene& scene, const ArrayBox& box, uint32_t slot, Rect rect, const CellLook& look,
                   Colour ink) {
  const Canvas& canvas = scene.canvas;
  const bool ghost = box.isGhost(slot);
  const int64_t cell = box.cellOf(slot);
  if (canvas.log != nullptr && box.shows == ArrayBox::Shows::Now && !ghost) {
    canvas.noteTarget(
        cellName(*box.array, cell) + (box.key.block == kNone ? "" : fmt::format(" of block {}", box.key.block)), rect);
  }
  Rect room = rect.inset(2, 0);
  const TextStyle small{Face::Code, rect.height >= 70 ? kNoteText : kIndexText, ink, Align::Centre};
  if (box.indexed) {
    const Rect above{rect.x - 1, rect.y - 16, rect.width + 2, 15};
    const TextStyle style{Face::Code, kLabelText, ghost ? canvas.theme.bad : canvas.theme.faint, Align::Centre};
    const std::string index = indexText(box, slot);
    // A member's name may be too long where its first letters are not.
    for (size_t length = index.size(); !canvas.textIfFits(above, index.substr(0, length), style, kShrunkDigits) &&
                                       length > 2 && index.find('.') < length - 1;) {
      --length;
    }
  } else if (rect.height >= 52) {
    const Rect above = room.takeTop(small.size + 4).moved({0, 1});
    if (ghost || !canvas.textIfFits(above.inset(8, 0), cellName(*box.array, cell), small, kIndexText)) {
      canvas.textIfFits(above, indexText(box, slot), small, kShrunkDigits);
    }
  }
  if (rect.height >= 34 &&
      canvas.textIfFits(Rect(room).takeBottom(small.size).moved({0, -2}), scene.palette.captionOf(look), small,
                        kShrunkDigits) &&
      look.latest != nullptr) {
    room.takeBottom(small.size);
  }
  if (ghost) return;
  paintValue(canvas, room, valueIn(scene.replay, box, cell, scene.memoryStep),
             {look.now ? Face::BoldCode : Face::Code,
              std::min({room.height - 1, rect.height / 2 + 6, kLargestCellText}), ink, Align::Centre});
}

}  // namespace

void paintArray(const Scene& scene, const ArrayBox& box) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  paintBrackets(scene, box);
  const bool gaps = showsGaps(scene, box);
  // The index above a cell may be in view when the cell is not.
  for (const Patch& patch : box.cells.patchesIn(scene.view.inset(0, -16))) {
    const std::vector<CellLook>& looks = scene.looks.of(scene.replay, box, patch);
    box.cells.forEachSquare(patch, [&](uint32_t square, uint32_t slot, Rect rect) {
      const CellLook& look = looks[square];
      const bool ghost = look.outside || (look.latest == nullptr && box.isGhost(slot));
      const int64_t cell = box.cellOf(slot);
      const auto value = scene.palette.colouring == Colouring::Value && !box.isGhost(slot)
                             ? valueIn(scene.replay, box, cell, scene.memoryStep)
                             : std::nullopt;
      // Gaps between tiny cells would only shimmer.
      if (rect.height < 7 && patch.bin == 1) rect = {rect.x, rect.y, box.cells.pitch.x, box.cells.pitch.y};
      const Colour ink =
          paintCell(canvas, rect, look, scene.palette.ofCell(look, box.key.range, value), ghost, scene.palette.lasts());
      if (!box.isGhost(slot) && ((gaps && !look.defined) || differsFromExpected(scene, box, cell, scene.memoryStep))) {
        rect.height < 7 ? canvas.fill(rect, theme.bad)
                        : canvas.outline(rect, theme.bad, roundingOf(rect), rect.height < 10 ? 1 : 2.5F);
      }
      if (rect.height >= kShrunkDigits + 2) paintCellText(scene, box, slot, rect, look, ink);
    });
  }

  const auto& lit = scene.highlight.cells;
  Rect latest;
  for (auto id = lit.lower_bound({box.key, INT64_MIN});
       id != lit.end() && id->array == box.key && box.shows == ArrayBox::Shows::Now && box.cells.count > 0; ++id) {
    const Rect rect = box.cells.boxOf(box.slotOf(id->cell));
    if (!rect.overlaps(scene.view) || (rect.height < 5 && rect.overlaps(latest))) continue;
    latest = rect.atLeast(6);
    canvas.outline(latest, theme.text, roundingOf(rect), rect.height < 14 ? 1.3F : 2.5F);
  }
}

void paintSliceLabels(const Scene& scene, const Lattice& lattice, uint32_t skipped, const char* form) {
  if (lattice.slices() < 2 || lattice.box.y < 12 ||
      (lattice.slices() > lattice.slicesAcross && lattice.sliceGap.y < 14)) {
    return;
  }
  for (const Patch& patch : lattice.patchesIn(scene.view)) {
    const Rect first = lattice.boxOf(lattice.slotOf(patch.slice, 0, 0));
    scene.canvas.textIfFits({first.x, first.y - 15, real(lattice.columns) * lattice.pitch.x, 14},
                            fmt::format(fmt::runtime(form), int64_t{patch.slice} - skipped),
                            {Face::Code, kLabelText, scene.canvas.theme.faint}, kShrunkDigits);
  }
}

void paintArrayLabel(const Scene& scene, const ArrayBox& box) {
  const Canvas& canvas = scene.canvas;
  if (!box.indexed) paintSliceLabels(scene, box.cells, box.ghostsBefore > 0 ? 1 : 0, "[{}]");
  const bool inBlock = box.key.block != kNone && box.shows == ArrayBox::Shows::Now;
  const Colour behind = inBlock ? canvas.theme.well : canvas.theme.panel;
  const float scale = std::min(box.label.height / kLabelHeight, 1.0F);
  Rect label = Rect(box.label).takeBottom(kLabelHeight * scale);
  // Zoomed in on a large array, its name stays in the corner.
  if (!inBlock && box.cells.bounds().overlaps(scene.view.inset(0, kLabelHeight)) &&
      !scene.view.inset(-1).contains(label.corner())) {
    label.x = std::max(label.x, scene.view.x);
    label.y = std::max(label.y, scene.view.y);
    canvas.fill({label.x, label.y,
                 canvas.widthOf(box.title, {Face::BoldCode, kLeadText}) +
                     canvas.widthOf(box.note, {Face::Plain, kNoteText}) + 14,
                 label.height},
                behind);
  }
  if (!label.overlaps(scene.view) || scale < 0.58F) return;
  if (!box.title.empty()) {
    label.takeLeft(canvas.label(label, box.title, {Face::BoldCode, kLeadText * scale, canvas.theme.text}, behind),
                   8 * scale);
  }
  const auto fits = [&](std::string_view words) {
    return canvas.widthOf(words, {Face::Plain, kShrunkDigits}) <= label.width;
  };
  const std::string_view note =
      fits(box.note) ? std::string_view(box.note) : std::string_view(box.note).substr(0, box.note.find(' '));
  if (scale >= 0.75F && (box.title.empty() || fits(note))) {
    canvas.label(label, note, {Face::Plain, kNoteText * scale, canvas.theme.faint}, behind);
  }
}

void paintTotal(const Scene& scene, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const Recording& recording = scene.replay.recording();
  const Total& total = *recording.kernels().total;
  const Array& buffer = recording.kernels().buffers[total.buffer];
  std::vector<std::string> parts;
  for (uint64_t cell = 0; cell < std::min<uint64_t>(buffer.cellCount(), 16); ++cell) {
    const auto part = recording.kernels().memory.back()[total.buffer].cell(buffer, cell);
    parts.push_back(part ? part->roundedText(4) : "?");
  }
  const std::string result = total.value ? total.value->text() : "?";
  const std::string spelled = total.combine == "sum"
                                  ? fmt::format("{} = {}", fmt::join(parts, " + "), result)
                                  : fmt::format("{}({}) = {}", total.combine, fmt::join(parts, ", "), result);
  rect.height = 82;
  rect.takeTop(28);
  const Rect first = rect.takeTop(27);
  const TextStyle style{Face::BoldCode, kFigureText, canvas.theme.text};
  if (parts.size() < 2 || parts.size() < buffer.cellCount() || !canvas.textIfFits(first, spelled, style, kNoteText)) {
    canvas.text(first, fmt::format("{} of {} = {}", total.combine, buffer.name, result), style, kLabelText);
  }
  const bool wrong = !total.value || recording.has(FindingKind::WrongResult);
  const bool same = total.value && total.value->bits == total.expected.bits;
  canvas.text(
      rect,
      fmt::format("{} serial version gives {}{}", wrong ? "But the" : "The", total.expected.text(), same ? " too" : ""),
      {Face::Bold, kDetailText, wrong ? canvas.theme.bad : canvas.theme.good}, kShrunkText);
}

void paintLegend(const Canvas& canvas, Rect rect, const Palette& palette, bool reads, bool outOfBounds) {
  const TextStyle style{Face::Plain, kCaptionText, canvas.theme.faint};
  if (palette.colouring != Colouring::Block) {
    const auto [lowest, highest] = palette.ends();
    rect.takeLeft(canvas.text(rect, lowest, style), kItemGap);
    for (int i = 0; i < 40; ++i) canvas.fill(rect.takeLeft(4).inset(0, 4), rampAt(static_cast<float>(i) / 39));
    return void(canvas.text(rect.inset(8, 0), highest, style));
  }
  const replay::Touch touch;
  struct Entry {
    const char* words;
    CellLook look;
    bool shown;
    bool ghost = false;
  };
  const std::array<Entry, 6> entries{{{"read", {true, &touch, true}, reads},
                                      {"written", {true, &touch, true, true}, true},
                                      {"earlier", {true, &touch, false, !reads}, true},
                                      {"not touched", {true}, reads},
                                      {"never written", {}, true},
                                      {"out of bounds", {false, &touch, true}, outOfBounds, true}}};
  for (const Entry& entry : entries) {
    if (!entry.shown) continue;
    canvas.key(rect, entry.words, [&](Rect box) {
      paintCell(canvas, box.inset(-2), entry.look,
                entry.look.latest != nullptr ? std::optional(canvas.theme.blocks[0]) : std::nullopt, entry.ghost,
                false);
    });
  }
}

}  // namespace warpwalk::ui
