#include <fmt/ranges.h>

#include <cmath>

#include "trace/verdict.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/launch_controls.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kBarRowHeight = 34;
constexpr float kPadding = 12;

float slidersWidth(const LaunchControl& control) {
  return !control.range ? 0 : control.values.size() == 1 ? 112 : 62 * static_cast<float>(control.values.size());
}

/// Fixed while a slider moves, so that it does not slip from under the pointer.
float valueWidth(const LaunchControl& control) {
  return control.range ? 26 + 28 * static_cast<float>(control.values.size()) : 76;
}

float labelWidth(const Canvas& canvas, const LaunchControl& control) {
  return std::min(canvas.widthOf(control.label, {Face::Code, kDetailText}), 150.0F) + 8;
}

void drawDevice(const Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  const Recording* recording = frame.walk.recording();
  const bool waiting = session.runs.running() && (recording == nullptr || session.runs.secondsRunning() > 0.15F);
  if (recording == nullptr && !waiting && !session.runs.failure.happened()) return;
  const bool failed = session.runs.failure.happened() || recording == nullptr;
  const bool onGpu = !failed && recording->device == DeviceKind::Gpu;
  const Colour colour = waiting  ? canvas.theme.warning
                        : failed ? canvas.theme.bad
                        : onGpu  ? canvas.theme.good
                                 : canvas.theme.keyword;
  canvas.fill(rect, mix(canvas.theme.panel, colour, 0.16F), rect.height / 2);
  canvas.text(rect,
              waiting               ? "Running…"
              : failed              ? "Could not run"
              : onGpu               ? "Recorded on the GPU"
              : recording->schedule ? "CPU, order " + recording->schedule->text()
                                    : "Recorded on the CPU",
              {Face::Plain, kDetailText, colour, Align::Centre}, kIndexText);
  if (!failed) canvas.explain(rect, [&] { return deviceText(*recording) + "."; });
}

void drawControl(Frame& frame, const LaunchControl& control, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const Rect whole = rect;
  canvas.text(rect.takeLeft(labelWidth(canvas, control)), control.label, {Face::Code, kDetailText, canvas.theme.faint},
              kShrunkText);
  const std::string name = control.label + " value";
  if (frame.fields.isEditing(name)) {
    const auto typed = frame.fields.edit(canvas, control.range ? rect : whole, control.text());
    return typed ? session.runs.change(control.with(session.target.request, *typed)) : void();
  }

  const Rect value = rect.takeRight(valueWidth(control)).inset(2);
  const float sliderWidth = rect.width / static_cast<float>(control.values.size());
  for (size_t axis = 0; axis < control.values.size() && control.range; ++axis) {
    const auto [lowest, highest] = *control.range;
    const auto span = static_cast<float>(highest - lowest);
    const int64_t now = Value::parse(Scalar::I64, control.values[axis]).value_or(Value{}).integer();
    const auto moved = canvas.slider(rect.takeLeft(sliderWidth), fmt::format("{} slider {}", control.label, axis),
                                     static_cast<float>(now - lowest) / span);
    const int64_t wanted = moved ? lowest + std::lround(*moved * span) : now;
    if (wanted != now) session.runs.change(control.with(session.target.request, axis, wanted));
  }

  const Interaction use = canvas.control(value, name);
  if (use.clicked) frame.fields.begin(name);
  canvas.fill(value, use.hovered ? canvas.theme.controlHover : canvas.theme.well, kFieldRadius);
  if (control.guessed) canvas.dashedOutline(value, canvas.theme.warning);
  canvas.text(value.inset(3, 0), fmt::format("{}", fmt::join(control.values, ",")),
              {Face::BoldCode, kFigureText, canvas.theme.text, Align::Centre}, kShrunkDigits);
  if (use.hovered) {
    canvas.tooltip(fmt::format("{}{}\nClick, or press Tab, to type a number or a formula such as (n + 15) / 16.",
                               control.text(), control.guessed ? " (guessed)" : ""));
  }
}

/// Along `row`, and in further rows if they need them. Takes the bar's height from the top of `room`, and fills it.
void drawTitleAndControls(Frame& frame, Rect row, float padding, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const std::vector<LaunchControl> controls =
      frame.guide.asking() ? std::vector<LaunchControl>{} : controlsOf(frame.session);
  const TextStyle titleStyle{Face::Bold, frame.presenting ? kDetailText : kTitleText, canvas.theme.text};
  const Rect title = row.takeLeft(
      std::clamp(canvas.widthOf(frame.session.target.file().title, titleStyle), frame.presenting ? 0 : 240.0F, 440.0F),
      frame.presenting ? 16 : 26);
  std::vector<Rect> places;
  for (const LaunchControl& control : controls) {
    const float width = labelWidth(canvas, control) + slidersWidth(control) + valueWidth(control);
    if (width > row.width) row = {title.x, row.bottom() + padding / 2, room.right() - padding - title.x, kBarRowHeight};
    places.push_back(row.takeLeft(width, frame.presenting ? 10 : 20));
  }
  canvas.fill(room.takeTop(row.bottom() + padding - room.y), canvas.theme.panel);
  canvas.text(title, frame.session.target.file().title, titleStyle, kNoteText);
  for (size_t index = 0; index < controls.size(); ++index) drawControl(frame, controls[index], places[index]);
}

}  // namespace

Rect drawTopBar(Frame& frame, Dialogs& dialogs, LessonMenu& menu, Rect& room) {
  const Canvas& canvas = frame.canvas;
  Rect row = room.inset(kPadding).takeTop(kBarRowHeight);
  const Rect lessons = row.takeLeft(90, kControlGap);
  const Rect file = row.takeLeft(56, kControlGap);
  const Rect view = row.takeLeft(60, kControlGap);
  const Rect paste = row.takeLeft(frame.session.target.file().simple ? 140 : 0, kGroupGap);
  const Rect device = row.takeRight(190, kSectionGap);
  drawTitleAndControls(frame, row, kPadding, room);
  drawDevice(frame, device);
  if (paste.width > 0 &&
      canvas.button(paste, "Paste a kernel", false, "See your own code run, or some from a forum (Ctrl+V)")) {
    pasteKernel(canvas.surface(), frame.session);
  }
  menu.draw(frame, lessons);
  drawFileMenu(frame, dialogs, file);
  return view;
}

bool drawPresentingBar(Frame& frame, LessonMenu& menu, Rect& room) {
  Rect row = room.inset(10, 3).takeTop(kBarRowHeight);
  const Rect leave = row.takeRight(34, kControlGap).inset(0, 2);
  const Rect device = row.takeRight(50, kControlGap);
  drawTitleAndControls(frame, row, 3, room);
  if (const Recording* recording = frame.walk.recording()) {
    frame.canvas.text(device, recording->device == DeviceKind::Gpu ? "GPU" : "CPU",
                      {Face::Bold, kNoteText, frame.canvas.theme.faint, Align::Right});
  }
  menu.drawList(frame, row.takeLeft(90));
  return frame.canvas.button(leave, "×", false, "Stop presenting (F5 or Escape)");
}

}  // namespace warpwalk::ui
