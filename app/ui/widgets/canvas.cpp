#include "ui/widgets/canvas.hpp"

#include <imgui.h>

#include <cfloat>
#include <cmath>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpwalk::ui {
namespace {

ImVec2 toImGui(Point point) { return {point.x, point.y}; }
ImVec2 farCorner(Rect rect) { return {rect.right(), rect.bottom()}; }
ImDrawList& drawList() { return *ImGui::GetWindowDrawList(); }

void applyTheme(const Theme& theme) {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {0, 0};
  style.WindowBorderSize = 0;
  style.PopupRounding = style.ChildRounding = 7;
  style.FrameRounding = 5;
  style.ScrollbarSize = 10;
  const std::initializer_list<std::pair<ImGuiCol, Colour>> colours{{ImGuiCol_WindowBg, theme.window},
                                                                   {ImGuiCol_PopupBg, theme.panel},
                                                                   {ImGuiCol_ModalWindowDimBg, faded(theme.ink, 0.6F)},
                                                                   {ImGuiCol_Border, theme.line},
                                                                   {ImGuiCol_Text, theme.text},
                                                                   {ImGuiCol_FrameBg, theme.well},
                                                                   {ImGuiCol_InputTextCursor, theme.text},
                                                                   {ImGuiCol_TextSelectedBg, faded(theme.accent, 0.6F)},
                                                                   {ImGuiCol_ScrollbarBg, 0},
                                                                   {ImGuiCol_ScrollbarGrab, theme.line},
                                                                   {ImGuiCol_ScrollbarGrabHovered, theme.faint},
                                                                   {ImGuiCol_ScrollbarGrabActive, theme.soft}};
  for (const auto& [use, colour] : colours) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
}

}  // namespace

Canvas::Canvas(const Theme& colours) : theme(colours) {
  constexpr std::array kFiles{"Ubuntu-R.ttf", "Ubuntu-B.ttf", "SourceCodePro-Medium.ttf", "SourceCodePro-Bold.ttf"};
  for (size_t face = 0; face < kFiles.size(); ++face) {
    const std::filesystem::path path = dataFolder() / "fonts" / kFiles[face];
    if (!exists(path)) fail("the font {} is missing", path.string());
    fonts_[face] = ImGui::GetIO().Fonts->AddFontFromFileTTF(path.c_str(), 19);
  }
  ImGui::GetIO().IniFilename = nullptr;
  applyTheme(theme);
}

void Canvas::setTheme(const Theme& colours) { applyTheme(theme = colours); }

void Canvas::fill(Rect rect, Colour colour, float rounding) {
  drawList().AddRectFilled(toImGui(rect.corner()), farCorner(rect), colour, rounding);
}

void Canvas::outline(Rect rect, Colour colour, float rounding, float thickness) {
  drawList().AddRect(toImGui(rect.corner()), farCorner(rect), colour, rounding, 0, thickness);
}

void Canvas::dashedOutline(Rect rect, Colour colour) {
  const std::array<Point, 5> corners{
      rect.corner(), {rect.right(), rect.y}, {rect.right(), rect.bottom()}, {rect.x, rect.bottom()}, rect.corner()};
  for (size_t side = 0; side < 4; ++side) {
    const Point along = corners[side + 1] - corners[side];
    const int pieces = 2 * std::max(static_cast<int>(std::abs(along.x + along.y) / 8), 1) + 1;
    const auto at = [&](int piece) {
      return corners[side] + along * (static_cast<float>(piece) / static_cast<float>(pieces));
    };
    for (int piece = 0; piece < pieces; piece += 2) line(at(piece), at(piece + 1), colour);
  }
}

void Canvas::stroke(std::span<const Point> points, Colour colour, float thickness) {
  for (const Point point : points) drawList().PathLineTo(toImGui(point));
  drawList().PathStroke(colour, 0, thickness);
}

void Canvas::line(Point from, Point to, Colour colour, float thickness) {
  stroke(std::array{from, to}, colour, thickness);
}

Point Canvas::arrow(const std::array<Point, 4>& curve, float part, Colour colour, float thickness, float head) {
  constexpr int kMostSegments = 24;
  const int segments = head > 0 ? kMostSegments : kMostSegments / 3;
  const float eased = part * part * (3 - 2 * part);
  std::array<Point, kMostSegments + 1> points;
  for (int i = 0; i <= segments; ++i) {
    const float t = eased * static_cast<float>(i) / static_cast<float>(segments);
    const float s = 1 - t;
    points[i] =
        curve[0] * (s * s * s) + curve[1] * (3 * s * s * t) + curve[2] * (3 * s * t * t) + curve[3] * (t * t * t);
  }
  stroke(std::span(points).first(segments + 1), colour, thickness);
  const Point tip = points[segments];
  const Point way = points[segments - 1] - tip;
  if (const float length = std::hypot(way.x, way.y); length > 0.01F && head > 0) {
    const Point back = way * (head / length);
    const Point side = Point{-back.y, back.x} * 0.6F;
    triangle(tip - back * 0.15F, tip + back + side, tip + back - side, colour);
  }
  return tip;
}

void Canvas::triangle(Point a, Point b, Point c, Colour colour) {
  drawList().AddTriangleFilled(toImGui(a), toImGui(b), toImGui(c), colour);
}

float Canvas::widthOf(std::string_view text, const TextStyle& style) const {
  return text.empty() ? 0
                      : fontOf(style.face)
                            ->CalcTextSizeA(std::max(style.size, smallestText), FLT_MAX, 0, text.data(),
                                            text.data() + text.size())
                            .x;
}

float Canvas::text(Rect rect, std::string_view words, TextStyle style, float smallest) const {
  if (words.empty()) return 0;
  // Whole sizes keep the number of rasterised fonts small.
  style.size = std::max({std::floor(style.size), smallestText, 1.0F});
  while (smallest > 0 && style.size - 1 >= std::max(smallest, smallestText) && widthOf(words, style) > rect.width) {
    --style.size;
  }
  std::string shown(words);
  if (widthOf(words, style) > rect.width + 0.5F) {
    const char* end = words.data();
    fontOf(style.face)
        ->CalcTextSizeA(style.size, std::max(rect.width - widthOf("…", style), 1.0F), 0, words.data(),
                        words.data() + words.size(), &end);
    shown = std::string(words.data(), end) + "…";
  }
  const float width = widthOf(shown, style);
  const Rect place{rect.x + (rect.width - width) * static_cast<float>(style.align) / 2,
                   rect.centre().y - style.size / 2, width, style.size};
  drawList().AddText(fontOf(style.face), style.size, toImGui(place.corner()), style.colour, shown.c_str());
  if (log != nullptr) log->texts.push_back({std::move(shown), place, clipRect()});
  return width;
}

float Canvas::label(Rect rect, std::string_view words, const TextStyle& style, Colour behind) const {
  const float height = std::min(rect.height, 16.0F);
  fill({rect.x, rect.centre().y - height / 2, std::min(widthOf(words, style), rect.width), height}, behind);
  return text(rect, words, style, 11);
}

bool Canvas::textIfFits(Rect rect, std::string_view words, const TextStyle& style, float smallest) const {
  if (style.size < smallest || rect.height < smallestText - 3 || widthOf(words, {style.face, smallest}) > rect.width) {
    return false;
  }
  text(rect, words, style, smallest);
  return true;
}

std::vector<std::string_view> Canvas::wrap(std::string_view words, const TextStyle& style, float width) const {
  std::vector<std::string_view> lines;
  while (!words.empty()) {
    const std::string_view whole = words.substr(0, words.find('\n'));
    const char* end = whole.data();
    if (!whole.empty()) {
      fontOf(style.face)
          ->CalcTextSizeA(std::max(style.size, smallestText), width, 0, whole.data(), whole.data() + whole.size(),
                          &end);
    }
    auto length = static_cast<size_t>(end - whole.data());
    // Break at the last space that fits, or else in the word.
    if (const size_t space = whole.rfind(' ', length); length < whole.size() && space != whole.npos && space > 0) {
      length = space;
    }
    if (length == 0) length = whole.size();
    lines.push_back(whole.substr(0, length));
    words.remove_prefix(length);
    if (words.starts_with(' ') || words.starts_with('\n')) words.remove_prefix(1);
  }
  return lines;
}

void Canvas::paragraph(Rect& room, std::string_view words, const TextStyle& style, float gapAfter) const {
  for (const std::string_view each : wrap(words, style, room.width)) {
    text(room.takeTop(std::max(style.size, smallestText) * kLineSpacing), each, style);
  }
  room.takeTop(gapAfter);
}

bool Canvas::explain(Rect rect, const std::function<std::string()>& words) const {
  const auto place = pointer();
  if (!place || !rect.contains(*place) || !clipRect().contains(*place)) return false;
  tooltip(words());
  return true;
}

void Canvas::notice(Rect room, std::string_view words) const {
  const TextStyle style{Face::Plain, 21, theme.faint, Align::Centre};
  room = room.inset(std::max((room.width - 680) / 2, 0.0F), 0);
  room.takeTop((room.height - real(wrap(words, style, room.width).size()) * style.size * kLineSpacing) / 2);
  paragraph(room, words, style);
}

void Canvas::key(Rect& row, std::string_view meaning, const std::function<void(Rect)>& paint) const {
  if (widthOf(meaning, {Face::Plain, 12}) + 24 > row.width) return;
  paint(row.takeLeft(18, 6).inset(0, row.height / 2 - 9));
  row.takeLeft(text(row, meaning, {Face::Plain, 15, theme.faint}, 12), 12);
}

void Canvas::key(Rect& row, Colour colour, std::string_view meaning) const {
  key(row, meaning, [=](Rect box) { fill(box, colour, 3); });
}

void Canvas::noteTarget(const std::string& name, Rect rect) const {
  if (log != nullptr) log->targets.push_back({name, rect, clipRect()});
}

bool Canvas::clickable(Rect rect, const std::string& name) const {
  noteTarget(name, rect);
  ImGui::SetCursorScreenPos(toImGui(rect.corner()));
  return ImGui::InvisibleButton(name.c_str(), {std::max(rect.width, 1.0F), std::max(rect.height, 1.0F)});
}

bool Canvas::button(Rect rect, const std::string& label, bool primary, const char* help) const {
  const bool clicked = clickable(rect, label);
  const bool hovered = ImGui::IsItemHovered();
  fill(rect,
       primary   ? mix(theme.accent, theme.onAccent, hovered ? 0.15F : 0)
       : hovered ? theme.controlHover
                 : theme.control,
       6);
  text(rect.inset(6, 0), label, {Face::Plain, labelSizeFor(rect), primary ? theme.onAccent : theme.text, Align::Centre},
       13);
  if (hovered && help != nullptr && !ImGui::IsItemActive()) tooltip(help);
  return clicked;
}

bool Canvas::link(Rect row, const std::string& name, bool current) const {
  const Rect rect = row.inset(-6, 0);
  // Rows of one list may have the same name.
  ImGui::PushID(static_cast<int>(row.y + ImGui::GetScrollY()));
  const bool clicked = clickable(rect, name);
  ImGui::PopID();
  if (current || ImGui::IsItemHovered()) {
    fill(rect, current ? mix(theme.panel, theme.blocks[0], 0.24F) : theme.control, 4);
  }
  return clicked;
}

std::optional<float> Canvas::slider(Rect rect, const std::string& name, float position) const {
  clickable(rect, name);
  const float knob = std::min(rect.height / 2 - 4, 10.0F);
  const Rect track = rect.inset(knob, rect.height / 2 - 3);
  const bool dragged = ImGui::IsItemActive();
  const Point at{track.x + track.width * std::clamp(position, 0.0F, 1.0F), track.centre().y};
  fill(track, theme.control, 3);
  fill({track.x, track.y, at.x - track.x, track.height}, theme.blocks[0], 3);
  drawList().AddCircleFilled(toImGui(at), knob, theme.text);
  return dragged ? std::optional(std::clamp((ImGui::GetIO().MousePos.x - track.x) / track.width, 0.0F, 1.0F))
                 : std::nullopt;
}

void Canvas::tooltip(std::string_view words) const {
  const TextStyle style{Face::Plain, 17, theme.text};
  const std::vector<std::string_view> lines = wrap(words, style, 460);
  Point size{0, static_cast<float>(lines.size()) * style.size * kLineSpacing + 14};
  for (const std::string_view each : lines) size.x = std::max(size.x, widthOf(each, style) + 22);
  ImGui::SetNextWindowSize(toImGui(size));
  if (!ImGui::BeginTooltip()) return;
  Rect room{ImGui::GetWindowPos().x, ImGui::GetWindowPos().y, size.x, size.y};
  fill(room, theme.controlHover, 6);
  room = room.inset(10, 7);
  for (const std::string_view each : lines) text(room.takeTop(style.size * kLineSpacing), each, style);
  ImGui::EndTooltip();
}

void Canvas::scrolling(Rect rect, const char* name, const std::function<void(Rect&)>& draw) const {
  if (rect.height > 0) panel(rect);
  const Rect inner = rect.inset(2, 10);
  ImGui::SetCursorScreenPos(toImGui(inner.corner()));
  ImGui::BeginChild(name, {inner.width, std::max(inner.height, 1.0F)}, ImGuiChildFlags_None, ImGuiWindowFlags_NoNav);
  Rect room = inner.inset(14, 0).moved({0, -ImGui::GetScrollY()});
  draw(room);
  ImGui::SetCursorScreenPos({room.x, room.y});
  ImGui::Dummy({0, 0});
  ImGui::EndChild();
}

void Canvas::scrollIntoView(Rect rect, bool centre) {
  const Rect visible = clipRect();
  const float beyond = std::min(rect.y - visible.y, 0.0F) + std::max(rect.bottom() - visible.bottom(), 0.0F);
  if (beyond != 0) ImGui::SetScrollY(ImGui::GetScrollY() + (centre ? rect.centre().y - visible.centre().y : beyond));
}

Rect Canvas::clipRect() {
  const ImVec2 low = drawList().GetClipRectMin();
  const ImVec2 high = drawList().GetClipRectMax();
  return {low.x, low.y, high.x - low.x, high.y - low.y};
}

void Canvas::rows(Rect& room, size_t count, float height, const std::function<void(size_t, Rect)>& draw) {
  const Rect all = room.takeTop(real(count) * height);
  for (auto index = static_cast<size_t>(std::max((clipRect().y - all.y) / height, 0.0F));
       index < count && all.y + real(index) * height < clipRect().bottom(); ++index) {
    draw(index, {all.x, all.y + real(index) * height, all.width, height});
  }
}

void Canvas::clipped(Rect rect, const std::function<void()>& draw) {
  ImGui::PushClipRect(toImGui(rect.corner()), farCorner(rect), true);
  draw();
  ImGui::PopClipRect();
}

std::optional<Point> Canvas::pointer() {
  if (!ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) return std::nullopt;
  return Point{ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y};
}

}  // namespace warpwalk::ui
