#include <fmt/ranges.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <cmath>
#include <utility>

#include "trace/text.hpp"
#include "trace/verdict.hpp"
#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kRowHeight = 34;
constexpr float kPadding = 12;
constexpr float kLabelSize = 18;

float slidersWidth(const LaunchControl& control) {
  return !control.range ? 0 : control.values.size() == 1 ? 124 : 74 * static_cast<float>(control.values.size());
}

/// Fixed while a slider moves, so that it does not slip from under the pointer.
float valueWidth(const LaunchControl& control) {
  return control.range ? 24 + 34 * static_cast<float>(control.values.size()) : 76;
}

float labelWidth(const Canvas& canvas, const LaunchControl& control) {
  return std::min(canvas.widthOf(control.label, {Face::Code, kLabelSize}), 150.0F) + 8;
}

void drawDevice(const Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  const replay::Replay* replay = session.replay();
  const bool waiting = session.running() && (replay == nullptr || session.secondsRunning() > 0.15F);
  const bool failed = !session.error().empty() || replay == nullptr;
  const bool onGpu = !failed && replay->recording().device == "gpu";
  const Colour colour = waiting  ? canvas.theme.warning
                        : failed ? canvas.theme.bad
                        : onGpu  ? canvas.theme.good
                                 : canvas.theme.keyword;
  Canvas::fill(rect, mix(canvas.theme.panel, colour, 0.16F), rect.height / 2);
  canvas.text(rect,
              waiting  ? "Running…"
              : failed ? "Could not run"
              : onGpu  ? "Recorded on the GPU"
                       : "Recorded on the CPU",
              {Face::Plain, 18, colour, Align::Centre});
  const auto pointer = Canvas::pointer();
  if (pointer && rect.contains(*pointer) && !failed) canvas.tooltip(deviceText(replay->recording()) + ".");
}

}  // namespace

void TopBar::editControl(uint32_t index) {
  editing_ = index;
  framesEdited_ = 0;
}

void TopBar::draw(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const std::vector<LaunchControl> controls = controlsOf(frame.session);
  if (editing_ >= controls.size()) editing_ = kNone;

  Rect row = room.inset(kPadding).takeTop(kRowHeight);
  const Rect lessons = row.takeLeft(96, 16);
  const Rect device = row.takeRight(206, 16);
  const TextStyle titleStyle{Face::Bold, 23, canvas.theme.text};
  const Rect title =
      row.takeLeft(std::clamp(canvas.widthOf(frame.session.file().title, titleStyle), 300.0F, 480.0F), 34);
  std::vector<Rect> places;
  for (const LaunchControl& control : controls) {
    const float width = labelWidth(canvas, control) + slidersWidth(control) + valueWidth(control);
    if (width > row.width) row = {title.x, row.bottom() + 6, room.right() - kPadding - title.x, kRowHeight};
    places.push_back(row.takeLeft(width, 26));
  }
  Canvas::fill(room.takeTop(row.bottom() + kPadding - room.y), canvas.theme.panel);

  drawLessons(frame, lessons);
  canvas.text(title, frame.session.file().title, titleStyle, 16);
  drawDevice(frame, device);
  for (uint32_t index = 0; index < controls.size(); ++index) drawControl(frame, controls[index], index, places[index]);
}

void TopBar::drawLessons(Frame& frame, Rect button) {
  const Canvas& canvas = frame.canvas;
  if (canvas.button(button, "Lessons", false, "Choose a lesson (L)") || std::exchange(lessonsWanted_, false)) {
    const auto open = std::ranges::find(lessons_, frame.session.request().target, &lesson::Lesson::id);
    lessonUnderKeys_ = open == lessons_.end() ? 0 : open - lessons_.begin();
    ImGui::OpenPopup("lessons");
  }
  Rect room{button.x, button.bottom() + 6, 440, 42 * static_cast<float>(lessons_.size()) + 74};
  ImGui::SetNextWindowPos({room.x, room.y});
  ImGui::SetNextWindowSize({room.width, room.height});
  lessonsOpen_ = ImGui::BeginPopup("lessons", ImGuiWindowFlags_NoMove);
  if (!lessonsOpen_) return;
  room = room.inset(10);
  if (ImGui::IsKeyPressed(ImGuiKey_DownArrow)) lessonUnderKeys_ = (lessonUnderKeys_ + 1) % lessons_.size();
  if (ImGui::IsKeyPressed(ImGuiKey_UpArrow)) {
    lessonUnderKeys_ = (lessonUnderKeys_ + lessons_.size() - 1) % lessons_.size();
  }
  for (size_t i = 0; i < lessons_.size(); ++i) {
    const bool entered = i == lessonUnderKeys_ && ImGui::IsKeyPressed(ImGuiKey_Enter);
    if (!canvas.button(room.takeTop(36, 6), lessons_[i].file.title, i == lessonUnderKeys_) && !entered) continue;
    frame.session.open(lessons_[i].id);
    ImGui::CloseCurrentPopup();
  }
  canvas.paragraph(
      room, "For a kernel of your own, drop its .cu file on this window, or start warpwalk with the file's name.",
      {Face::Plain, 17, canvas.theme.faint});
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void TopBar::drawControl(Frame& frame, const LaunchControl& control, uint32_t index, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const Rect whole = rect;
  canvas.text(rect.takeLeft(labelWidth(canvas, control)), control.label, {Face::Code, kLabelSize, canvas.theme.faint},
              12);
  if (editing_ == index) return drawEditor(frame, control, control.range ? rect : whole);

  const Rect value = rect.takeRight(valueWidth(control)).inset(2);
  const float sliderWidth = rect.width / static_cast<float>(control.values.size());
  for (size_t axis = 0; axis < control.values.size() && control.range; ++axis) {
    const auto [lowest, highest] = *control.range;
    const auto span = static_cast<float>(highest - lowest);
    const int64_t now = Value::parse(Scalar::I64, control.values[axis]).value_or(Value{}).integer();
    const auto moved = canvas.slider(rect.takeLeft(sliderWidth), fmt::format("{} slider {}", control.label, axis),
                                     static_cast<float>(now - lowest) / span);
    const int64_t wanted = moved ? lowest + std::lround(*moved * span) : now;
    if (wanted != now) session.change(control.with(session.request(), axis, wanted));
  }

  if (canvas.clickable(value, control.label + " value")) editControl(index);
  const bool hovered = ImGui::IsItemHovered();
  Canvas::fill(value, hovered ? canvas.theme.controlHover : canvas.theme.well, 5);
  if (control.guessed) Canvas::dashedOutline(value, canvas.theme.warning);
  canvas.text(value.inset(3, 0), fmt::format("{}", fmt::join(control.values, ",")),
              {Face::BoldCode, 22, canvas.theme.text, Align::Centre}, 11);
  if (hovered) {
    canvas.tooltip(fmt::format("{}{}\nClick, or press Tab, to type a number or a formula such as (n + 15) / 16.",
                               control.text(), control.guessed ? " (guessed)" : ""));
  }
}

void TopBar::drawEditor(Frame& frame, const LaunchControl& control, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  if (framesEdited_++ == 0) {
    draft_ = control.text();
    ImGui::SetKeyboardFocusHere();
  }
  Canvas::fill(rect, canvas.theme.panel);
  ImGui::PushID(static_cast<int>(editing_));
  ImGui::PushFont(canvas.fontOf(Face::Code), 20);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {6, (rect.height - 20) / 2});
  ImGui::SetCursorScreenPos({rect.x, rect.y});
  ImGui::SetNextItemWidth(rect.width);
  ImGui::InputText("##formula", &draft_, ImGuiInputTextFlags_AutoSelectAll);
  const bool active = ImGui::IsItemActive();
  ImGui::PopStyleVar();
  ImGui::PopFont();
  ImGui::PopID();
  Canvas::outline(rect, canvas.theme.accent, 5, 2);

  // The field takes the keyboard a frame or two after it is asked to.
  const bool tabbed = framesEdited_ > 1 && ImGui::IsKeyPressed(ImGuiKey_Tab, false);
  if (!tabbed && (active || framesEdited_ < 4)) return;
  const std::string typed(trim(draft_));
  if (!ImGui::IsKeyPressed(ImGuiKey_Escape) && typed != control.text()) {
    session.change(control.with(session.request(), typed));
  }
  editControl(tabbed ? editing_ + 1 : kNone);
}

}  // namespace warpwalk::ui
