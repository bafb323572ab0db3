#include "ui/views/error_panel.hpp"

#include <fmt/format.h>

#include "ui/state/source_actions.hpp"

namespace warpwalk::ui {
namespace {

void drawMissingNames(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  canvas.text(room.takeTop(24, kTightGap),
              "The code uses these, and does not define them:", {Face::Plain, kDetailText, canvas.theme.text},
              kIndexText);
  for (source::MissingName& missing : frame.session.runs.failure.missingNames) {
    Rect row = room.takeTop(28, kTightGap);
    const auto typed =
        frame.fields.field(canvas, row.takeRight(row.width / 2, kItemGap), "define " + missing.name, missing.value, {});
    if (typed && !typed->empty()) missing.value = *typed;
    canvas.text(row, missing.name + (missing.isType ? " (a type)" : ""), {Face::Code, kDetailText, canvas.theme.text},
                kShrunkText);
  }
  if (canvas.button(room.takeTop(32, kGroupGap).takeLeft(180), "Use these values", true))
    defineMissingNames(frame.session);
}

}  // namespace

void drawErrorPanel(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  canvas.scrolling(rect, "error", [&](Rect& room) {
    if (!session.runs.failure.missingNames.empty()) drawMissingNames(frame, room);
    Rect top = room.takeTop(28, kControlGap);
    if (canvas.button(top.takeRight(96, kItemGap), "Run again", false, "Read the files again, and run (R)"))
      session.navigator.reload();
    if (session.target.launchIsChanged() && session.runs.failure.diagnostics().empty() &&
        canvas.button(top.takeRight(140, kItemGap), "Reset the launch")) {
      session.runs.resetLaunch();
    }
    canvas.text(top, "This could not run", {Face::Bold, kSubtitleText, canvas.theme.bad}, kLabelText);
    for (const source::Diagnostic& error : session.runs.failure.diagnostics()) {
      canvas.paragraph(room, fmt::format("Line {}: {}", error.line, error.message),
                       {Face::Plain, kDetailText, canvas.theme.text}, kTightGap);
    }
    if (session.runs.failure.diagnostics().empty())
      canvas.paragraph(room, session.runs.failure.message(), {Face::Plain, kDetailText, canvas.theme.text});
  });
}

}  // namespace warpwalk::ui
