#include "ui/panels/launch_slider.hpp"

#include <fmt/ranges.h>

#include "ui/panels/launch_fields.hpp"

namespace warpwalk::ui {
namespace {

float slidersWidth(const LaunchControl& control) {
  if (!control.range) return 0;
  return control.values.size() == 1 ? 112 : 62 * real(control.values.size());
}

/// The width does not depend on the value, so that a slider does not slip from under the pointer.
float valueWidth(const LaunchControl& control) {
  return control.range ? 26 + 28 * static_cast<float>(control.values.size()) : 76;
}

float labelWidth(const Canvas& canvas, const LaunchControl& control) {
  return std::min(canvas.widthOf(control.label, {Face::Code, kDetailText}), 150.0F) + 8;
}

/// Draws a slider for each of the control's dimensions. The control must have a range.
void drawSliders(const Canvas& canvas, const Target& target, RunControl& runs, const LaunchControl& control,
                 const std::string& name, Rect rect) {
  const float width = rect.width / real(control.values.size());
  for (size_t axis = 0; axis < control.values.size(); ++axis) {
    const int64_t current = Value::parse(Scalar::I64, control.values[axis]).value_or(Value{}).integer();
    const auto moved =
        canvas.slider(rect.takeLeft(width), fmt::format("{} slider {}", name, axis), control.positionOf(current));
    const int64_t wanted = moved ? control.valueAt(*moved) : current;
    if (wanted != current) runs.slide(control.with(target.request, axis, wanted));
  }
}

std::string helpFor(const LaunchControl& control) {
  if (control.kind != LaunchControl::Kind::Constant) {
    return fmt::format("{}{}\nClick, or press Tab, to type a number or a formula such as (n + 15) / 16.",
                       control.text(), control.guessed ? " (guessed)" : "");
  }
  return fmt::format("{}Click to type a number. Your file stays as it is.",
                     control.inSource ? fmt::format("The source says {}.\n", *control.inSource) : "");
}

/// Draws the sliders and the value in `rect`. `name` tells them from another panel's. Without sliders, the text field
/// takes all of `whole`.
void drawSlidersAndValue(Frame& frame, const Target& target, RunControl& runs, const LaunchControl& control,
                         const std::string& name, Rect rect, Rect whole) {
  const Canvas& canvas = frame.canvas;
  const std::string field = name + " value";
  if (frame.fields.isEditing(field)) {
    const auto typed = frame.fields.edit(canvas, control.range ? rect : whole, control.text());
    if (typed) runs.change(control.with(target.request, *typed));
    return;
  }

  const Rect value = rect.takeRight(valueWidth(control)).inset(2);
  if (control.range) drawSliders(canvas, target, runs, control, name, rect);

  const Interaction use = canvas.control(value, field);
  if (use.clicked) frame.fields.begin(field);
  canvas.fill(value, use.hovered ? canvas.theme.controlHover : canvas.theme.well, kFieldRadius);
  if (control.guessed) canvas.dashedOutline(value, canvas.theme.warning);
  if (control.inSource) canvas.outline(value, canvas.theme.warning, kFieldRadius);
  canvas.text(value.inset(3, 0), fmt::format("{}", fmt::join(control.values, ",")),
              {Face::BoldCode, kFigureText, control.inSource ? canvas.theme.warning : canvas.theme.text, Align::Centre},
              kShrunkDigits);
  if (use.hovered) canvas.tooltip(helpFor(control));
}

}  // namespace

float widthOfControl(const Canvas& canvas, const LaunchControl& control) {
  return labelWidth(canvas, control) + canvas.controlRoom(slidersWidth(control)) + valueWidth(control);
}

void drawLaunchControl(Frame& frame, const Target& target, RunControl& runs, const LaunchControl& control, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Rect whole = rect;
  canvas.text(rect.takeLeft(labelWidth(canvas, control)), control.label, {Face::Code, kDetailText, canvas.theme.faint},
              kShrunkText);
  drawSlidersAndValue(frame, target, runs, control, control.label, rect, whole);
}

void drawConstants(Frame& frame, const Target& target, RunControl& runs, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Recording* recording = frame.walk.recording();
  if (recording == nullptr) return;
  const std::vector<LaunchControl> controls = constantControlsOf(target, *recording);
  if (controls.empty()) return;

  room.takeTop(kControlGap);
  canvas.heading(room, "MACROS AND CONSTANTS");
  for (const LaunchControl& control : controls) {
    Rect row = labelledRow(canvas, room, control.label);
    const Rect remark = row.takeRight(96, kControlGap);
    drawSlidersAndValue(frame, target, runs, control, "constant " + control.label, row, row);
    if (!control.inSource) continue;
    canvas.text(remark, fmt::format("source: {}", *control.inSource), {Face::Plain, kNoteText, canvas.theme.faint},
                kShrunkText);
  }
}

}  // namespace warpwalk::ui
