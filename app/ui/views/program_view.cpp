#include "ui/views/program_view.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/views/program_console.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kCallHeight = 50;

Colour colourOf(const Theme& theme, const HostCall& call) {
  if (!call.error.empty()) return theme.bad;
  return call.kind == HostCall::Kind::Launch ? theme.good
         : call.kind == HostCall::Kind::Copy ? theme.keyword
                                             : theme.faint;
}

}  // namespace

void ProgramView::drawCall(Frame& frame, const HostCall& call, size_t index, Rect row) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Walk& walk = frame.walk;
  row = row.inset(0, 2);
  const Interaction use = canvas.link(row, fmt::format("call {}", index), walk.pickedCall() == index);
  if (use.clicked) walk.pickCall(index);
  const bool launch = call.launch != kNone;
  if (launch && use.hovered) canvas.tooltip("See what its threads did");

  const Colour colour = colourOf(theme, call);
  const Rect badge = row.takeLeft(92, 12).inset(0, 11);
  canvas.fill(badge, mix(theme.panel, colour, launch ? 0.3F : 0.14F), badge.height / 2);
  canvas.text(badge.inset(4, 0), launch ? fmt::format("launch {}", call.launch) : std::string(nameOf(call.kind)),
              {launch ? Face::Bold : Face::Plain, 16, colour, Align::Centre}, 11);

  Rect top = row.takeTop(25);
  const auto remark = [&](const std::string& words, Colour ink) {
    top.takeRight(canvas.text(top, words, {Face::Bold, 16, ink, Align::Right}), 10);
  };
  if (call.repeats > 1) remark(grouped(call.repeats) + " times", theme.warning);
  const std::vector<Finding>& findings = walk.recording()->findings;
  const auto mistake = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.isError() && (launch ? finding.launch == call.launch
                                        : !call.error.empty() && finding.file == call.place.file &&
                                              finding.lines == std::vector{call.place.line});
  });
  if (mistake != findings.end()) remark(std::string(nameOf(mistake->kind)), theme.bad);
  canvas.text(top, call.kind == HostCall::Kind::Failed ? fmt::format("{}: {}", call.function, call.text) : call.text,
              {launch ? Face::BoldCode : Face::Plain, 18, theme.text}, 14);

  const auto file = lines_.find(call.place.file);
  if (file == lines_.end() || call.place.line - 1 >= file->second.size()) return;
  const bool inMain = call.place.file == walk.recording()->sources[0].name;
  row.takeLeft(canvas.text(row, inMain ? fmt::format("line {}", call.place.line) : call.place.text(),
                           {Face::Plain, 15, theme.faint}),
               10);
  canvas.text(row, printable(trim(file->second[call.place.line - 1])), {Face::Code, 15, theme.soft});
}

void ProgramView::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();
  const ProgramRun& run = *recording.program;
  if (std::exchange(version_, frame.walk.version()) != frame.walk.version()) {
    lines_.clear();
    for (const SourceFile& file : recording.sources) lines_[file.name] = linesOf(file.text);
  }
  canvas.scrolling(rect, "calls", [&](Rect& room) {
    canvas.heading(room, run.calls.empty() ? "THE PROGRAM ASKED NOTHING OF THE DEVICE"
                                           : "WHAT THE PROGRAM ASKED OF THE DEVICE, IN ORDER");
    canvas.rows(room, run.calls.size(), kCallHeight,
                [&](size_t index, Rect row) { drawCall(frame, run.calls[index], index, row); });
    if (run.unlistedCalls == 0) return;
    canvas.paragraph(room, fmt::format("The list leaves out {}.", counted(run.unlistedCalls, "later call")),
                     {Face::Plain, 16, canvas.theme.warning});
  });
}

void drawHostedLaunch(Frame& frame, Rect row) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const uint32_t index = walk.replay()->launchIndex();
  const HostedLaunch& hosted = *walk.replay()->record().hosted;
  const TextStyle style{Face::Plain, 17, canvas.theme.soft};
  if (walk.recording()->launches.size() > 1) {
    if (canvas.button(row.takeLeft(76, 4), "Earlier", false, "The launch before ([)")) walk.showLaunch(index - 1);
    if (canvas.button(row.takeLeft(64, 10), "Later", false, "The next launch (])")) walk.showLaunch(index + 1);
  }
  if (hosted.repeats > 1) {
    const std::string range = fmt::format("of 0 to {}", grouped(hosted.repeats - 1));
    row.takeRight(canvas.text(row, range, {style.face, style.size, style.colour, Align::Right}), 8);
    const Rect box = row.takeRight(70, 8);
    const std::string shown = fmt::to_string(hosted.shownRepeat);
    if (frame.session.isRecording()) {
      canvas.text(box, shown, {Face::Code, 18, canvas.theme.text, Align::Centre}, 12);
    } else if (const auto typed = frame.fields.field(canvas, box, "repeat", shown, {})) {
      const uint64_t wanted = Value::parse(Scalar::U32, *typed).value_or(Value{Scalar::U32, hosted.shownRepeat}).bits;
      frame.session.recordAgain({index, static_cast<uint32_t>(std::min(wanted, hosted.repeats - 1))});
    }
    row.takeRight(canvas.text(row, "repeat", {style.face, style.size, style.colour, Align::Right}), 12);
  }
  canvas.text(row, fmt::format("Launch {}, from {}", index, hosted.place.text()), style, 13);
}

void drawUnkeptLaunch(Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const uint32_t launch = frame.walk.replay()->launchIndex();
  const bool asked = session.request().focus.launch == launch && !session.isRecording();
  room = room.inset(60, 0);
  room.takeTop(room.height / 3);
  canvas.paragraph(room,
                   asked ? "This launch was checked, but its buffers are too large to keep. Run the program on a "
                           "smaller problem to see its threads."
                         : "This launch was checked, but its steps were not kept: the recording had no room for them.",
                   {Face::Plain, 21, canvas.theme.text}, 16);
  if (!asked && !session.isRecording() &&
      canvas.button(room.takeTop(36).takeLeft(200), "Record this launch", true, "Runs the program again")) {
    session.recordAgain({launch});
  }
}

}  // namespace warpwalk::ui
