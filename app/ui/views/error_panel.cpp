#include "ui/views/error_panel.hpp"

#include <fmt/format.h>

namespace warpwalk::ui {

void ErrorPanel::drawMissingNames(Frame& frame, Rect& room) const {
  const Canvas& canvas = frame.canvas;
  canvas.text(room.takeTop(24, kTightGap),
              "The code uses these, and does not define them:", {Face::Plain, kDetailText, canvas.theme.text},
              kIndexText);

  for (source::MissingName& missing : runs_.failure.missingNames) {
    Rect row = room.takeTop(28, kTightGap);
    const Rect box = row.takeRight(row.width / 2, kItemGap);
    const auto typed = frame.fields.field(canvas, box, "define " + missing.name, missing.value, {});
    if (typed && !typed->empty()) missing.value = *typed;
    canvas.text(row, missing.name + (missing.isType ? " (a type)" : ""), {Face::Code, kDetailText, canvas.theme.text},
                kShrunkText);
  }

  if (canvas.button(room.takeTop(32, kGroupGap).takeLeft(180), "Use these values", true)) defineMissingNames_();
}

void ErrorPanel::drawTitleAndButtons(const Canvas& canvas, Rect row) const {
  if (canvas.button(row.takeRight(96, kItemGap), "Run again", false, "Read the files again, and run (R)")) {
    navigator_.reload();
  }

  const bool launchMayBeAtFault = target_.launchIsChanged() && runs_.failure.diagnostics().empty();
  if (launchMayBeAtFault && canvas.button(row.takeRight(140, kItemGap), "Reset the launch")) runs_.resetLaunch();

  canvas.text(row, "This could not run", {Face::Bold, kSubtitleText, canvas.theme.bad}, kLabelText);
}

void ErrorPanel::draw(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  const RunFailure& failure = runs_.failure;
  canvas.scrolling(rect, "error", [&](Rect& room) {
    if (!failure.missingNames.empty()) drawMissingNames(frame, room);
    drawTitleAndButtons(canvas, room.takeTop(28, kControlGap));

    const TextStyle style{Face::Plain, kDetailText, canvas.theme.text};
    if (failure.diagnostics().empty()) canvas.paragraph(room, failure.message(), style);
    for (const source::Diagnostic& error : failure.diagnostics()) {
      canvas.paragraph(room, fmt::format("Line {}: {}", error.line, error.message), style, kTightGap);
    }
  });
}

}  // namespace warpwalk::ui
