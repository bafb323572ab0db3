#include "ui/widgets/canvas.hpp"

#include <cmath>
#include <set>

namespace warpwalk::ui {
namespace {

constexpr float kDashPeriod = 8;
constexpr float kWidestNotice = 680;
constexpr float kWidestTooltip = 460;
constexpr float kSwatchSide = 18;

/// Evaluates a cubic Bézier curve at `t`, from 0 to 1.
Point pointOn(const std::array<Point, 4>& curve, float t) {
  const float s = 1 - t;
  return curve[0] * (s * s * s) + curve[1] * (3 * s * s * t) + curve[2] * (3 * s * t * t) + curve[3] * (t * t * t);
}

/// The x at which something of this width begins when it is aligned in the rectangle.
float alignedStart(Rect rect, float width, Align align) {
  switch (align) {
    case Align::Centre: return rect.x + (rect.width - width) / 2;
    case Align::Right: return rect.x + (rect.width - width);
    case Align::Left: break;
  }
  return rect.x;
}

Colour buttonColour(const Theme& theme, bool primary, bool hovered) {
  if (primary) return mix(theme.accent, theme.onAccent, hovered ? 0.15F : 0);
  return hovered ? theme.controlHover : theme.control;
}

}  // namespace

void Canvas::beginFrame(Surface& target, const FrameSetup& setup, const Theme& colours) {
  surface_ = &target;
  bounds_ = setup.bounds();
  isExport_ = !setup.takesInput;
  theme = colours;
  target.beginFrame(setup, theme);

  const Mouse& mouse = input().mouse;
  explainsTerms_ = !isExport_ && !mouse.down && (explainsTerms_ || mouse.movement != Point{});
  pointedTerm_ = nullptr;
  hasTooltip_ = false;
}

void Canvas::endFrame() {
  if (pointedTerm_ != nullptr && !hasTooltip_ && !surface_->anyPopupOpen()) {
    tooltip(pointedTerm_->spellings[0] + '\n' + pointedTerm_->meaning);
  }
  surface_->endFrame();
}

void Canvas::dashedOutline(Rect rect, Colour colour) const {
  const std::array<Point, 5> corners{
      rect.corner(), {rect.right(), rect.y}, {rect.right(), rect.bottom()}, {rect.x, rect.bottom()}, rect.corner()};
  for (size_t side = 0; side < 4; ++side) {
    // With an odd number of pieces, a side begins and ends with a dash.
    const Point along = corners[side + 1] - corners[side];
    const int pieces = 2 * std::max(static_cast<int>(std::abs(along.x + along.y) / kDashPeriod), 1) + 1;
    const auto at = [&](int piece) {
      return corners[side] + along * (static_cast<float>(piece) / static_cast<float>(pieces));
    };
    for (int piece = 0; piece < pieces; piece += 2) line(at(piece), at(piece + 1), colour);
  }
}

void Canvas::line(Point from, Point to, Colour colour, float thickness) const {
  stroke(std::array{from, to}, colour, thickness);
}

Point Canvas::arrow(const std::array<Point, 4>& curve, float part, Colour colour, float thickness, float head) const {
  // Lines without a head come in hundreds, so they get fewer segments.
  constexpr int kMostSegments = 24;
  const int segments = head > 0 ? kMostSegments : kMostSegments / 3;
  const float eased = part * part * (3 - 2 * part);  // The smoothstep function.
  std::array<Point, kMostSegments + 1> points;
  for (int i = 0; i <= segments; ++i) {
    points[i] = pointOn(curve, eased * static_cast<float>(i) / static_cast<float>(segments));
  }
  stroke(std::span(points).first(segments + 1), colour, thickness);

  // The head points along the last segment.
  const Point tip = points[segments];
  const Point way = points[segments - 1] - tip;
  if (const float length = std::hypot(way.x, way.y); length > 0.01F && head > 0) {
    const Point back = way * (head / length);
    const Point side = Point{-back.y, back.x} * 0.6F;
    triangle(tip - back * 0.15F, tip + back + side, tip + back - side, colour);
  }
  return tip;
}

float Canvas::widthOf(std::string_view words, const TextStyle& style) const {
  return words.empty() ? 0 : surface_->widthOf(words, fontOf(style));
}

float Canvas::text(Rect rect, std::string_view words, TextStyle style, float smallest) const {
  if (words.empty()) return 0;

  // Whole sizes keep the number of rasterised fonts small.
  style.size = std::max({std::floor(style.size), smallestText, 1.0F});
  float width = widthOf(words, style);
  while (smallest > 0 && style.size - 1 >= std::max(smallest, smallestText) && width > rect.width) {
    --style.size;
    width = widthOf(words, style);
  }

  std::string shortened;
  if (width > rect.width + 0.5F) {
    const float room = std::max(rect.width - widthOf("…", style), 1.0F);
    shortened = std::string(words.substr(0, surface_->bytesThatFit(words, fontOf(style), room))) + "…";
    words = shortened;
    width = widthOf(words, style);
  }

  const Rect place{alignedStart(rect, width, style.align), rect.centre().y - style.size / 2, width, style.size};
  surface_->text(place, words, style);
  if (log != nullptr) log->texts.push_back({std::string(words), place, clipRect()});
  if (explainsTerms_ && place.inset(0, -2).contains(input().mouse.position)) noticeTerm(place, words, style);
  return width;
}

Rect Canvas::placeOfPart(Rect place, std::string_view line, std::string_view part, const TextStyle& style) const {
  return {place.x + widthOf({line.begin(), part.begin()}, style), place.y, widthOf(part, style), place.height};
}

void Canvas::noticeTerm(Rect place, std::string_view line, const TextStyle& style) const {
  // Code has names of its own, and what is centred is mostly a button's caption.
  const bool isProse = (style.face == Face::Plain || style.face == Face::Bold) && style.align != Align::Centre;
  const std::optional<Point> at = pointer();
  if (!isProse || !at || !clipRect().contains(*at)) return;

  for (const TermUse& use : termsIn(line)) {
    if (placeOfPart(place, line, use.words, style).inset(0, -2).contains(*at)) pointedTerm_ = use.term;
  }
}

float Canvas::label(Rect rect, std::string_view words, const TextStyle& style, Colour behind) const {
  const float height = std::min(rect.height, 16.0F);
  fill({rect.x, rect.centre().y - height / 2, std::min(widthOf(words, style), rect.width), height}, behind);
  return text(rect, words, style, kShrunkDigits);
}

bool Canvas::textIfFits(Rect rect, std::string_view words, const TextStyle& style, float smallest) const {
  const bool tooLow = style.size < smallest || rect.height < smallestText - 3;
  if (tooLow || widthOf(words, {style.face, smallest}) > rect.width) return false;
  text(rect, words, style, smallest);
  return true;
}

std::vector<std::string_view> Canvas::wrap(std::string_view words, const TextStyle& style, float width) const {
  std::vector<std::string_view> lines;
  while (!words.empty()) {
    const std::string_view whole = words.substr(0, words.find('\n'));
    size_t length = whole.empty() ? 0 : surface_->bytesThatFit(whole, fontOf(style), width);

    // Break at the last space that fits, or else in the word.
    const size_t space = whole.rfind(' ', length);
    if (length < whole.size() && space != whole.npos && space > 0) length = space;
    if (length == 0) length = whole.size();

    lines.push_back(whole.substr(0, length));
    words.remove_prefix(length);
    if (words.starts_with(' ') || words.starts_with('\n')) words.remove_prefix(1);
  }
  return lines;
}

void Canvas::paragraph(Rect& room, std::string_view words, const TextStyle& style, float gapAfter) const {
  for (const std::string_view each : wrap(words, style, room.width)) {
    text(room.takeTop(fontOf(style).size * kLineSpacing), each, style);
  }
  room.takeTop(gapAfter);
}

void Canvas::lessonText(Rect& room, std::string_view words, const TextStyle& style, float gapAfter) const {
  constexpr float kDotPeriod = 4;
  std::set<const Term*> underlined;
  for (const std::string_view each : wrap(words, style, room.width)) {
    const Rect row = room.takeTop(fontOf(style).size * kLineSpacing);
    text(row, each, style);
    if (isExport_) continue;

    for (const TermUse& use : termsIn(each)) {
      if (!underlined.insert(use.term).second) continue;
      const Rect place = placeOfPart(row, each, use.words, style);
      noteTarget("the term " + use.term->spellings[0], place);
      for (int dot = 0; real(dot) * kDotPeriod < place.width - 1; ++dot) {
        fill({place.x + real(dot) * kDotPeriod, place.centre().y + fontOf(style).size / 2, 2, 1}, theme.faint);
      }
    }
  }
  room.takeTop(gapAfter);
}

void Canvas::heading(Rect& room, std::string_view words) const {
  const TextStyle style{Face::Bold, kLabelText, theme.faint};
  for (const std::string_view each : wrap(words, style, room.width)) text(room.takeTop(20), each, style);
  room.takeTop(kTightGap);
}

void Canvas::notice(Rect room, std::string_view words) const {
  const TextStyle style{Face::Plain, kLeadText, theme.faint, Align::Centre};
  room = room.inset(std::max((room.width - kWidestNotice) / 2, 0.0F), 0);
  room.takeTop((room.height - real(wrap(words, style, room.width).size()) * style.size * kLineSpacing) / 2);
  paragraph(room, words, style);
}

void Canvas::legendEntry(Rect& row, std::string_view meaning, const std::function<void(Rect)>& paintSwatch) const {
  if (widthOf(meaning, {Face::Plain, kShrunkText}) + (kSwatchSide + kControlGap) > row.width) return;
  paintSwatch(row.takeLeft(kSwatchSide, kControlGap).inset(0, row.height / 2 - kSwatchSide / 2));
  row.takeLeft(text(row, meaning, {Face::Plain, kCaptionText, theme.faint}, kShrunkText), kSectionGap);
}

void Canvas::legendEntry(Rect& row, Colour colour, std::string_view meaning) const {
  legendEntry(row, meaning, [&](Rect box) { fill(box, colour, kChipRadius); });
}

std::optional<Point> Canvas::pointer() const {
  if (!surface_->hasMouse()) return std::nullopt;
  return input().mouse.position;
}

Interaction Canvas::control(Rect rect, const std::string& name, int instance) const {
  noteTarget(name, rect);
  return surface_->control(name, instance, rect);
}

bool Canvas::button(Rect rect, const std::string& caption, bool primary, const char* help) const {
  if (isExport_) return false;
  const Interaction use = control(rect, caption);
  const TextStyle style{Face::Plain, labelSizeFor(rect), primary ? theme.onAccent : theme.text, Align::Centre};
  fill(rect, buttonColour(theme, primary, use.hovered), kButtonRadius);
  text(rect.inset(6, 0), caption, style, kIndexText);
  if (use.hovered && help != nullptr && !use.held) tooltip(help);
  return use.clicked;
}

bool Canvas::labelButton(Rect rect, const std::string& caption, bool primary, const char* help) const {
  if (!isExport_) return button(rect, caption, primary, help);
  text(rect.inset(6, 0), caption,
       {primary ? Face::Bold : Face::Plain, labelSizeFor(rect), primary ? theme.text : theme.soft, Align::Centre},
       kIndexText);
  return false;
}

Interaction Canvas::link(Rect row, const std::string& name, bool current) const {
  // Rows of one list may have the same name, so their place in the list tells them apart.
  const Rect rect = row.inset(-6, 0);
  const Interaction use = control(rect, name, static_cast<int>(row.y + surface_->scrollOffset()));
  if (current || use.hovered) {
    fill(rect, current ? mix(theme.panel, theme.blocks[0], 0.24F) : theme.control, kRowRadius);
  }
  return use;
}

std::optional<float> Canvas::slider(Rect rect, const std::string& name, float position) const {
  if (isExport_) return std::nullopt;
  const bool dragged = control(rect, name).held;
  const float knobRadius = std::min(rect.height / 2 - 4, 10.0F);
  const Rect track = rect.inset(knobRadius, rect.height / 2 - 3);
  const Point knob{track.x + track.width * std::clamp(position, 0.0F, 1.0F), track.centre().y};
  fill(track, theme.control, kChipRadius);
  fill({track.x, track.y, knob.x - track.x, track.height}, theme.blocks[0], kChipRadius);
  surface_->circle(knob, knobRadius, theme.text);

  if (!dragged) return std::nullopt;
  return std::clamp((input().mouse.position.x - track.x) / track.width, 0.0F, 1.0F);
}

void Canvas::tooltip(std::string_view words) const {
  hasTooltip_ = true;
  const TextStyle style{Face::Plain, kSecondaryText, theme.text};
  const std::vector<std::string_view> lines = wrap(words, style, kWidestTooltip);
  Point size{0, real(lines.size()) * style.size * kLineSpacing + 14};
  for (const std::string_view each : lines) size.x = std::max(size.x, widthOf(each, style) + 22);

  surface_->tooltip(size, [&](Rect room) {
    fill(room, theme.controlHover, kButtonRadius);
    room = room.inset(10, 7);
    for (const std::string_view each : lines) text(room.takeTop(style.size * kLineSpacing), each, style);
  });
}

bool Canvas::tooltipOver(Rect rect, const std::function<std::string()>& words) const {
  const auto place = pointer();
  if (!place || !rect.contains(*place) || !clipRect().contains(*place)) return false;
  tooltip(words());
  return true;
}

void Canvas::noteTarget(const std::string& name, Rect rect) const {
  if (log != nullptr) log->targets.push_back({name, rect, clipRect()});
}

void Canvas::scrolling(Rect rect, const char* name, const std::function<void(Rect&)>& draw) const {
  if (rect.height > 0) panel(rect);
  const Rect inner = rect.inset(2, 10);
  surface_->scrolling(name, {inner.x, inner.y, inner.width, std::max(inner.height, 1.0F)}, [&] {
    Rect room = inner.inset(14, 0).moved({0, -surface_->scrollOffset()});
    draw(room);
    return room.y;
  });
}

void Canvas::scrollIntoView(Rect rect, ScrollTarget target) const {
  const Rect visible = clipRect();
  const float beyond = std::min(rect.y - visible.y, 0.0F) + std::max(rect.bottom() - visible.bottom(), 0.0F);
  if (beyond == 0) return;
  const float distance = target == ScrollTarget::Centre ? rect.centre().y - visible.centre().y : beyond;
  surface_->scrollTo(surface_->scrollOffset() + distance);
}

void Canvas::rows(Rect& room, size_t count, float height, const std::function<void(size_t, Rect)>& draw) const {
  const Rect all = room.takeTop(real(count) * height);
  const Rect visible = clipRect();
  const auto first = static_cast<size_t>(std::max((visible.y - all.y) / height, 0.0F));
  for (size_t index = first; index < count && all.y + real(index) * height < visible.bottom(); ++index) {
    draw(index, {all.x, all.y + real(index) * height, all.width, height});
  }
}

}  // namespace warpwalk::ui
