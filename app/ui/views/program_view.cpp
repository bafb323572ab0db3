#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/views/error_panel.hpp"
#include "ui/views/launch_header.hpp"
#include "ui/views/program_console.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kCallHeight = 50;

bool hasProgramRecording(const Session& session) {
  return session.walk.recording() != nullptr && session.walk.recording()->isProgram();
}

bool hasRun(const Session& session) { return hasProgramRecording(session) && !session.runs.running(); }

Colour colourOf(const Theme& theme, const HostCall& call) {
  if (!call.error.empty()) return theme.bad;
  return call.kind == HostCall::Kind::Launch ? theme.good
         : call.kind == HostCall::Kind::Copy ? theme.keyword
                                             : theme.faint;
}

/// Lists a whole program's allocations, copies and launches, in order.
class ProgramView final : public View {
 public:
  ProgramView()
      : View({.kind = ViewKind::Program,
              .title = "Program",
              .hint = "Its calls and its output (P)",
              .needs = ViewNeeds::Nothing,
              .hasTransportBar = false}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// While a program runs, or if it launched nothing, this view stands in for whichever one was chosen.
  [[nodiscard]] bool isShown(const Session& session) const override { return session.runs.showsProgram(); }
  [[nodiscard]] bool isOffered(const Session& session) const override { return hasProgramRecording(session); }
  [[nodiscard]] bool hidesTabs(const Frame& frame) const override { return !hasRun(frame.session); }

  void takeKeys(const Input& input, Session& session, const Guide& /*guide*/) const override {
    if (input.pressed(Key::P) && hasProgramRecording(session)) toggle(session.walk);
  }

 private:
  void drawCalls(Frame& frame, Rect rect);
  void drawCall(Frame& frame, const HostCall& call, size_t index, Rect row) const;

  uint64_t version_ = 0;
  std::map<std::string, std::vector<std::string>> lines_;  ///< By file.
};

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
  const Rect badge = row.takeLeft(92, kSectionGap).inset(0, 11);
  canvas.fill(badge, mix(theme.panel, colour, launch ? 0.3F : 0.14F), badge.height / 2);
  canvas.text(badge.inset(4, 0), launch ? fmt::format("launch {}", call.launch) : std::string(nameOf(call.kind)),
              {launch ? Face::Bold : Face::Plain, kNoteText, colour, Align::Centre}, kShrunkDigits);

  Rect top = row.takeTop(25);
  const auto remark = [&](const std::string& words, Colour ink) {
    top.takeRight(canvas.text(top, words, {Face::Bold, kNoteText, ink, Align::Right}), kGroupGap);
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
              {launch ? Face::BoldCode : Face::Plain, kDetailText, theme.text}, kLabelText);

  const auto file = lines_.find(call.place.file);
  if (file == lines_.end() || call.place.line - 1 >= file->second.size()) return;
  const bool inMain = call.place.file == walk.recording()->sources[0].name;
  row.takeLeft(canvas.text(row, inMain ? fmt::format("line {}", call.place.line) : call.place.text(),
                           {Face::Plain, kCaptionText, theme.faint}),
               kGroupGap);
  canvas.text(row, printable(trim(file->second[call.place.line - 1])), {Face::Code, kCaptionText, theme.soft});
}

void ProgramView::drawCalls(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();
  const ProgramRun& run = recording.program();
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
                     {Face::Plain, kNoteText, canvas.theme.warning});
  });
}

void ProgramView::draw(Frame& frame, const ViewRoom& room) {
  const Session& session = frame.session;
  Rect body = room.body;
  if (hasRun(session)) {
    paintStaleness(frame, body);
    drawCalls(frame, body);
  } else if (!session.runs.running() && session.runs.failure.happened()) {
    drawErrorPanel(frame, body);
  } else {
    frame.canvas.panel(body);
    frame.canvas.notice(body.inset(20), "Its allocations, copies and launches appear here once it has run.");
  }
}

}  // namespace

std::unique_ptr<View> makeProgramView() { return std::make_unique<ProgramView>(); }

}  // namespace warpwalk::ui
