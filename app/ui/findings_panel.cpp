#include <fmt/format.h>
#include <imgui.h>

#include "trace/verdict.hpp"
#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kShownOutputBytes = 4000;

}  // namespace

void drawFindingsPanel(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  canvas.scrolling(rect, "findings", [&](Rect& room) {
    const Recording& recording = *frame.walk.recording();
    canvas.paragraph(room, headlineOf(recording), {Face::Bold, 20, recording.hasErrors() ? theme.bad : theme.good}, 2);
    // With little room, it still says what was not checked.
    if (rect.height < 100) {
      return canvas.paragraph(room, assurancesOf(recording).back(), {Face::Plain, 16, theme.soft}, 0);
    }
    for (size_t i = 0; i < recording.findings.size(); ++i) {
      const Finding& finding = recording.findings[i];
      const float top = room.y;
      canvas.text(room.takeTop(20, 2), nameOf(finding.kind),
                  {Face::BoldCode, 17, finding.isError() ? theme.bad : theme.warning});
      canvas.paragraph(room, finding.message, {Face::Plain, 17, theme.text}, 4);
      canvas.paragraph(room, finding.hint, {Face::Plain, 16, theme.soft}, 12);
      const Rect card = Rect{room.x, top, room.width, room.y - top - 10}.inset(-6, -3);
      if (canvas.clickable(card, fmt::format("finding {}", i))) frame.walk.showFinding(finding);
      if (ImGui::IsItemHovered()) Canvas::outline(card, theme.line, 5);
    }
    for (const std::string& sentence : assurancesOf(recording)) {
      canvas.paragraph(room, sentence, {Face::Plain, 16, theme.soft}, 4);
    }
    if (frame.session.showsProgram()) return;
    const LaunchRecord& record = frame.walk.replay()->record();
    if (record.plainMilliseconds) canvas.paragraph(room, plainTimeText(record), {Face::Plain, 16, theme.soft}, 4);
    if (record.output.empty()) return;
    room.takeTop(6);
    canvas.heading(room, "PRINTED BY THE WHOLE LAUNCH");
    canvas.paragraph(room, std::string_view(record.output).substr(0, kShownOutputBytes), {Face::Code, 16, theme.text},
                     0);
    if (record.output.size() > kShownOutputBytes) {
      canvas.paragraph(room, "`warpwalk check` prints the rest.", {Face::Plain, 16, theme.faint});
    }
  });
}

}  // namespace warpwalk::ui
