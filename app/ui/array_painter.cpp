#include <fmt/ranges.h>

#include "ui/scene_painters.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kSmallestText = 11;
constexpr float kEarlierTint = 0.4F;

float roundingOf(Rect rect) { return rect.height < 10 ? 0 : std::min(rect.height / 8, 5.0F); }

/// Draws a cell's background, and returns the colour for text on it.
Colour paintCell(const Theme& theme, Rect rect, const CellLook& look, Colour owner, bool ghost) {
  const float rounding = roundingOf(rect);
  const bool touched = look.latest != nullptr;
  if (ghost) {
    if (touched) Canvas::fill(rect, mix(theme.well, theme.bad, look.now ? 1 : 0.35F), rounding);
    if (!touched && rect.height >= 10) Canvas::dashedOutline(rect, mix(theme.panel, theme.bad, 0.45F));
    const Point reach = Point{1, 1} * (std::min(rect.width, rect.height) / 6);
    const Point centre = rect.centre() - Point{0, rect.height >= 34 ? 5.0F : 0};
    for (const float side : {1.0F, -1.0F}) {
      if (touched) {
        Canvas::line(centre - Point{reach.x * side, reach.y}, centre + Point{reach.x * side, reach.y},
                     look.now ? theme.ink : theme.text, 2);
      }
    }
    return look.now ? theme.ink : theme.text;
  }
  if (touched) {
    Canvas::fill(rect, look.now ? owner : mix(theme.well, owner, kEarlierTint), rounding);
    const float corner = std::min(rect.height / 3.2F, 13.0F);
    const Point top{rect.right() - 1.5F, rect.y + 1.5F};
    if (look.written && rect.height >= 10) {
      Canvas::triangle(top - Point{corner, 0}, top, top + Point{0, corner}, look.now ? theme.ink : owner);
    }
    if (!look.defined) Canvas::outline(rect, theme.bad, rounding, 2);
    return look.now ? theme.ink : theme.text;
  }
  if (rect.height < 10 || (rect.height < 22 && !look.defined)) {
    Canvas::fill(rect, look.defined ? theme.line : theme.control);
  } else if (look.defined) {
    Canvas::fill(rect, theme.well, rounding);
    Canvas::outline(rect, theme.line, rounding);
  } else {
    Canvas::dashedOutline(rect.inset(1), mix(theme.line, theme.faint, 0.5F));
  }
  return look.defined ? theme.soft : theme.faint;
}

void paintValue(const Canvas& canvas, Rect rect, const std::optional<Value>& value, const TextStyle& style) {
  if (!value) return void(canvas.textIfFits(rect, "?", style, kSmallestText));
  for (const int digits : {3, 2, 1}) {
    if (canvas.textIfFits(rect, value->roundedText(digits), style, kSmallestText)) return;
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
      const Rect left = box.cells.boxOf(first).moved(scene.origin);
      const float right = box.cells.boxOf(last).moved(scene.origin).right();
      const float y = left.y - 22;
      Canvas::stroke(std::array<Point, 4>{{{left.x + 1, y + 5}, {left.x + 1, y}, {right - 1, y}, {right - 1, y + 5}}},
                     colour, 1.3F);
      const Rect label{left.x, y - 17, right - left.x, 15};
      const TextStyle style{Face::Plain, 14, colour, Align::Centre};
      if (!scene.canvas.textIfFits(label, fmt::format("pass {}", bracket.pass), style, 12)) {
        scene.canvas.textIfFits(label, fmt::to_string(bracket.pass), style, 12);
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
      !recording.hasErrors()) {
    return false;
  }
  const auto& contents = recording.roles[box.key.range / kRangesPerIndex].expected;
  const auto expected = contents ? contents->cell(*box.array, cell) : std::nullopt;
  const auto actual = valueIn(scene.replay, box, cell, step);
  return expected && (!actual || compareValues(*actual, *expected) == Agreement::Different);
}

std::string indexText(const ArrayBox& box, uint32_t slot) {
  const int64_t cell = box.cellOf(slot);
  const auto fields = std::ssize(box.array->element.fields);
  const int64_t field = (cell % fields + fields) % fields;
  const std::string& name = box.array->element.fields[field].name;
  return field == 0 ? fmt::format("{}{}", cell / fields, name.substr(std::min(name.rfind('.'), name.size())))
                    : name.substr(std::min(name.rfind('.'), name.size()));
}

}  // namespace

void paintArray(const Scene& scene, const ArrayBox& box, const std::vector<CellLook>& looks, uint32_t step) {
  const Canvas& canvas = scene.canvas;
  const Theme& theme = canvas.theme;
  paintBrackets(scene, box);

  for (uint32_t slot = 0; slot < box.cells.count; ++slot) {
    const CellLook& look = looks[slot];
    const Rect rect = box.cells.boxOf(slot).moved(scene.origin);
    const bool ghost = box.isGhost(slot);
    const Colour ink =
        paintCell(theme, rect, look, look.latest != nullptr ? theme.ofBlock(look.latest->thread.block) : 0, ghost);
    const int64_t cell = box.cellOf(slot);
    if (!ghost && differsFromExpected(scene, box, cell, step)) {
      Canvas::outline(rect, theme.bad, roundingOf(rect), rect.height < 10 ? 1 : 2.5F);
    }
    if (rect.height < kSmallestText + 2 || box.bin > 1) continue;
    if (canvas.log != nullptr && box.shows == ArrayBox::Shows::Now && !ghost) {
      canvas.noteTarget(
          cellName(*box.array, cell) + (box.key.block == kNone ? "" : fmt::format(" of block {}", box.key.block)),
          rect);
    }
    if (box.indexed) {
      canvas.textIfFits({rect.x - 1, rect.y - 16, rect.width + 2, 15}, indexText(box, slot),
                        {Face::Code, 14, ghost ? theme.bad : theme.faint, Align::Centre}, kSmallestText);
    }
    Rect room = rect.inset(2, 0);
    if (rect.height >= 34) {
      const Rect below = room.takeBottom(13).moved({0, -2});
      const std::string who = look.latest == nullptr ? ""
                              : look.several         ? "many"
                                                     : fmt::format("t{}", look.latest->thread.thread);
      if (scene.replay.launch().block.rank() == 1) {
        canvas.textIfFits(below, who, {Face::Code, 13, ink, Align::Centre}, kSmallestText);
      }
      if (who.empty() || scene.replay.launch().block.rank() > 1) room = rect.inset(2, 0);
    }
    if (!ghost) {
      paintValue(canvas, room, valueIn(scene.replay, box, cell, step),
                 {look.now ? Face::BoldCode : Face::Code, std::min({room.height - 1, rect.height / 2 + 6, 26.0F}), ink,
                  Align::Centre});
    }
  }

  const auto& lit = scene.highlight.cells;
  for (auto id = lit.lower_bound({box.key, INT64_MIN});
       id != lit.end() && id->array == box.key && box.shows == ArrayBox::Shows::Now && box.cells.count > 0; ++id) {
    const Rect rect = box.cells.boxOf(box.slotOf(id->cell)).moved(scene.origin);
    Canvas::outline(rect, theme.text, roundingOf(rect), rect.height < 14 ? 1 : 2.5F);
  }
}

void paintArrayLabel(const Scene& scene, const ArrayBox& box) {
  const Canvas& canvas = scene.canvas;
  const Colour behind = box.key.block == kNone ? canvas.theme.panel : canvas.theme.well;
  Rect label = box.label.moved(scene.origin);
  if (!box.title.empty()) {
    label.takeLeft(canvas.label(label, box.title, {Face::BoldCode, 21, canvas.theme.text}, behind), 8);
  }
  canvas.label(label, box.note, {Face::Plain, 16, canvas.theme.faint}, behind);
}

void paintTotal(const Scene& scene, Rect rect) {
  const Canvas& canvas = scene.canvas;
  const Recording& recording = scene.replay.recording();
  const Total& total = *recording.total;
  const Array& buffer = recording.buffers[total.buffer];
  std::vector<std::string> parts;
  for (uint64_t cell = 0; cell < std::min<uint64_t>(buffer.cellCount(), 16); ++cell) {
    const auto part = recording.memory.back()[total.buffer].cell(buffer, cell);
    parts.push_back(part ? part->roundedText(4) : "?");
  }
  const std::string result = total.value ? total.value->text() : "?";
  const std::string spelled = total.combine == "sum"
                                  ? fmt::format("{} = {}", fmt::join(parts, " + "), result)
                                  : fmt::format("{}({}) = {}", total.combine, fmt::join(parts, ", "), result);
  rect.takeTop(28);
  const Rect first = rect.takeTop(27);
  const TextStyle style{Face::BoldCode, 22, canvas.theme.text};
  if (parts.size() < 2 || parts.size() < buffer.cellCount() || !canvas.textIfFits(first, spelled, style, 16)) {
    canvas.text(first, fmt::format("{} of {} = {}", total.combine, buffer.name, result), style, 14);
  }
  const bool wrong = !total.value || recording.has(FindingKind::WrongResult);
  const bool same = total.value && total.value->bits == total.expected.bits;
  canvas.text(
      rect,
      fmt::format("{} serial version gives {}{}", wrong ? "But the" : "The", total.expected.text(), same ? " too" : ""),
      {Face::Bold, 18, wrong ? canvas.theme.bad : canvas.theme.good}, 12);
}

void paintLegend(const Canvas& canvas, Rect rect, bool reads, bool outOfBounds) {
  const replay::Touch touch;
  struct Entry {
    const char* words;
    CellLook look;
    bool shown;
    bool ghost = false;
  };
  const std::array<Entry, 6> entries{{{"read now", {true, &touch, true}, reads},
                                      {"written now", {true, &touch, true, true}, true},
                                      {"earlier", {true, &touch, false, !reads}, true},
                                      {"not touched", {true}, reads},
                                      {"never written", {}, true},
                                      {"out of bounds", {false, &touch, true}, outOfBounds, true}}};
  const TextStyle style{Face::Plain, 15, canvas.theme.faint};
  for (const Entry& entry : entries) {
    if (!entry.shown) continue;
    paintCell(canvas.theme, rect.takeLeft(22, 6).inset(0, (rect.height - 22) / 2), entry.look, canvas.theme.blocks[0],
              entry.ghost);
    rect.takeLeft(canvas.text(rect, entry.words, style), 14);
  }
  canvas.textIfFits(rect, "colour = block", {Face::Plain, 15, canvas.theme.faint, Align::Right}, 15);
}

}  // namespace warpwalk::ui
