#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/scene/scene_painters.hpp"
#include "ui/views/error_panel.hpp"
#include "ui/views/launch_header.hpp"
#include "ui/views/program/program_console.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kCallHeight = 50;

bool hasProgramRecording(const Walk& walk) { return walk.recording() != nullptr && walk.recording()->isProgram(); }

/// Returns the first error or warning in the call's launch, or about the call's own failure, or else null.
const Finding* mistakeIn(const Recording& recording, const HostCall& call) {
  const auto concernsCall = [&](const Finding& finding) {
    if (!finding.isError() && !finding.isWarning()) return false;
    if (call.launch != kNone) return finding.launch == call.launch;
    return !call.error.empty() && finding.file == call.place.file && finding.lines == std::vector{call.place.line};
  };
  const auto found = std::ranges::find_if(recording.findings, concernsCall);
  return found != recording.findings.end() ? &*found : nullptr;
}

Colour colourOf(const Theme& theme, const HostCall& call) {
  if (!call.error.empty()) return theme.bad;
  switch (call.kind) {
    case HostCall::Kind::Launch: return theme.good;
    case HostCall::Kind::Copy: return theme.keyword;
    default: return theme.faint;
  }
}

void paintCallBadge(const Canvas& canvas, const HostCall& call, Rect badge) {
  const bool isLaunch = call.launch != kNone;
  const Colour colour = colourOf(canvas.theme, call);
  canvas.fill(badge, mix(canvas.theme.panel, colour, isLaunch ? 0.3F : 0.14F), badge.height / 2);
  canvas.text(badge.inset(4, 0), isLaunch ? fmt::format("launch {}", call.launch) : std::string(nameOf(call.kind)),
              {isLaunch ? Face::Bold : Face::Plain, kNoteText, colour, Align::Centre}, kShrunkDigits);
}

/// Writes what the call did, and at the right how often, and what is wrong with it.
void paintCallSummary(const Canvas& canvas, const Recording& recording, const HostCall& call, Rect row) {
  const auto remark = [&](const std::string& words, Colour ink) {
    row.takeRight(canvas.text(row, words, {Face::Bold, kNoteText, ink, Align::Right}), kGroupGap);
  };
  if (call.repeats > 1) remark(grouped(call.repeats) + " times", canvas.theme.warning);
  if (const Finding* mistake = mistakeIn(recording, call)) {
    remark(std::string(nameOf(mistake->kind)), severityColour(canvas.theme, *mistake));
  }

  const bool namesFunction = call.kind == HostCall::Kind::Failed || call.kind == HostCall::Kind::Library;
  canvas.text(row, namesFunction ? fmt::format("{}: {}", call.function, call.text) : call.text,
              {call.launch != kNone ? Face::BoldCode : Face::Plain, kDetailText, canvas.theme.text}, kLabelText);
}

/// Lists a whole program's allocations, copies and launches, in order.
class ProgramView final : public View {
 public:
  ProgramView(const RunControl& runs, const ErrorPanel& errorPanel)
      : View({.kind = ViewKind::Program,
              .title = "Program",
              .hint = "Its calls and its output (P)",
              .needs = ViewNeeds::Nothing,
              .hasTransportBar = false}),
        runs_(runs),
        errorPanel_(errorPanel) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// While a program runs, or if it has neither a launch nor a timeline, this view stands in for whichever one was
  /// chosen.
  [[nodiscard]] bool isShown(const Walk& /*walk*/) const override { return runs_.showsProgram(); }
  [[nodiscard]] bool isOffered(const Walk& walk) const override { return hasProgramRecording(walk); }
  [[nodiscard]] bool hidesTabs(const Walk& walk) const override {
    return !hasFinishedRun(walk) && !runs_.showsPreview();
  }

  /// P goes round from a launch to the timeline, to this list, and back to the launch.
  void takeKeys(const Input& input, Walk& walk) const override {
    if (!input.pressed(Key::P) || !hasProgramRecording(walk)) return;
    const bool leavesList = walk.view == ViewKind::Program && walk.replay() != nullptr;
    if (leavesList || walk.view == ViewKind::Timeline) return toggle(walk);
    walk.showProgram();
  }

 private:
  [[nodiscard]] bool hasFinishedRun(const Walk& walk) const { return hasProgramRecording(walk) && !runs_.running(); }
  /// The recording must be of a whole program.
  void drawCalls(Frame& frame, Rect rect);
  void drawCall(Frame& frame, const HostCall& call, size_t index, Rect row) const;

  const RunControl& runs_;
  const ErrorPanel& errorPanel_;

  std::map<std::string, std::vector<std::string>> lines_;  ///< The lines of each source file, by the file's name.
  uint64_t version_ = 0;                                   ///< The Walk::version that `lines_` is for.
};

void ProgramView::drawCall(Frame& frame, const HostCall& call, size_t index, Rect row) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Walk& walk = frame.walk;
  row = row.inset(0, 2);
  const Interaction use = canvas.link(row, fmt::format("call {}", index), walk.pickedCall() == index);
  if (use.clicked) walk.pickCall(index);
  if (call.launch != kNone && use.hovered) canvas.tooltip("See what its threads did");

  paintCallBadge(canvas, call, row.takeLeft(92, kSectionGap).inset(0, 11));
  paintCallSummary(canvas, *walk.recording(), call, row.takeTop(25));

  // The second line quotes the source of the call.
  const auto file = lines_.find(call.place.file);
  if (file == lines_.end() || call.place.line - 1 >= file->second.size()) return;
  const bool inMainFile = call.place.file == walk.recording()->sources[0].name;
  row.takeLeft(canvas.text(row, inMainFile ? fmt::format("line {}", call.place.line) : call.place.text(),
                           {Face::Plain, kCaptionText, theme.faint}),
               kGroupGap);
  canvas.text(row, printable(trim(file->second[call.place.line - 1])), {Face::Code, kCaptionText, theme.soft});
}

void ProgramView::drawCalls(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();
  const ProgramRun& run = recording.program();
  if (version_ != frame.walk.version()) {
    version_ = frame.walk.version();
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
  Rect body = room.body;
  if (hasFinishedRun(frame.walk)) {
    paintStaleness(frame.canvas, *frame.walk.recording(), runs_, body);
    drawCalls(frame, body);
  } else if (!runs_.running() && runs_.failure.happened()) {
    errorPanel_.draw(frame, body);
  } else {
    frame.canvas.panel(body);
    frame.canvas.notice(body.inset(20), "Its allocations, copies and launches appear here once it has run.");
  }
}

}  // namespace

std::unique_ptr<View> makeProgramView(const ViewParts& parts) {
  return std::make_unique<ProgramView>(parts.runs, parts.errorPanel);
}

}  // namespace warpwalk::ui
