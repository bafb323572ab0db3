#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/verdict.hpp"
#include "ui/panels/panels.hpp"
#include "ui/scene/palette.hpp"
#include "ui/scene/scene_painters.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kShownOutputBytes = 4000;
/// A lower panel has only the verdict and one sentence.
constexpr float kLeastHeightForCards = 100;

/// Draws one finding with its message and its hint. A click anywhere on the card shows the finding in the picture.
void drawCard(Frame& frame, const Target& target, size_t index, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Finding& finding = frame.walk.recording()->findings[index];
  const Colour colour = severityColour(theme, finding);
  const bool shown = frame.walk.shownFinding() == &finding;

  const float top = room.y;
  const Rect title = room.takeTop(28, kLineGap);
  canvas.text(title, nameOf(finding.kind), {Face::BoldCode, kSecondaryText, colour});
  // The button is drawn before the card's own control, so that it gets the click.
  if (finding.kind == FindingKind::Race && !target.isRecording()) {
    if (canvas.button(Rect(title).takeRight(160).inset(2, 1), "Try another order", false, kOrdersHelp)) {
      frame.walk.showFinding(index);
      frame.walk.view = ViewKind::Orders;
    }
  } else if (!shown && (finding.launch != kNone || !finding.timelineItems.empty())) {
    canvas.text(title.inset(2, 0), "show", {Face::Plain, kCaptionText, theme.accent, Align::Right});
  }

  canvas.paragraph(room, finding.message(), {Face::Plain, kSecondaryText, theme.text}, kTightGap);
  canvas.paragraph(room, finding.hint, {Face::Plain, kNoteText, theme.soft}, kSectionGap);

  const Rect card{room.x - 7, top - 2, room.width + 10, room.y - top - 5};
  const Interaction use = canvas.control(card, fmt::format("finding {}", index));
  if (use.clicked) frame.walk.showFinding(index);
  if (shown || use.hovered) canvas.outline(card, shown ? colour : theme.line, kFieldRadius);
}

/// Returns what the run that goes on has found besides the findings of its preview.
std::vector<EarlyFinding> laterFindingsOf(const RunControl& runs, const Recording& preview) {
  std::vector<EarlyFinding> later = runs.live.status().findings;
  std::erase_if(later, [&](const EarlyFinding& early) {
    return std::ranges::any_of(preview.findings, [&](const Finding& shown) {
      return nameOf(shown.kind) == early.kind && std::ranges::count(shown.lines, early.line) != 0;
    });
  });
  return later;
}

/// Draws how far the run has come and what it has found so far, with a verdict that says that it is not final.
void drawRunSoFar(Frame& frame, const Target& target, const RunControl& runs, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Recording& preview = *frame.walk.recording();
  const std::vector<EarlyFinding> later = laterFindingsOf(runs, preview);
  const auto errors = static_cast<uint64_t>(std::ranges::count_if(preview.findings, &Finding::isError) +
                                            std::ranges::count_if(later, &EarlyFinding::isError));
  const std::string verdict =
      errors == 0 ? "Still checking: no verdict yet" : counted(errors, "mistake") + " found so far";
  canvas.paragraph(room, verdict, {Face::Bold, kSubtitleText, errors == 0 ? theme.warning : theme.bad}, 4);

  const RunStatus status = runs.live.status();
  Rect bar = room.takeTop(6, kTightGap);
  canvas.fill(bar, theme.line, bar.height / 2);
  bar.width *= static_cast<float>(shareOf(status.threadsEnded, status.threads));
  canvas.fill(bar, theme.accent, bar.height / 2);
  canvas.paragraph(room, runs.live.progress() + ".", {Face::Plain, kNoteText, theme.soft}, kTightGap);

  // The program may be waiting at a prompt.
  if (runs.isProgram() && canvas.button(room.takeTop(28, kSectionGap).takeLeft(170), "Output and input", false,
                                        "What the program has printed, and a field for its input")) {
    frame.walk.view = ViewKind::Program;
  }

  for (size_t i = 0; i < preview.findings.size(); ++i) drawCard(frame, target, i, room);
  for (const EarlyFinding& finding : later) {
    canvas.text(room.takeTop(28, kLineGap), finding.kind,
                {Face::BoldCode, kSecondaryText, finding.isError ? theme.bad : theme.warning});
    canvas.paragraph(room, finding.message, {Face::Plain, kSecondaryText, theme.text}, kSectionGap);
  }
}

/// Writes the launch's time without instrumentation, and what it printed.
void paintTimeAndOutput(const Canvas& canvas, const LaunchRecord& record, Rect& room) {
  const Theme& theme = canvas.theme;
  if (record.plainMilliseconds) {
    canvas.paragraph(room, plainTimeText(record), {Face::Plain, kNoteText, theme.soft}, kTightGap);
  }
  if (record.output.empty()) return;

  room.takeTop(kControlGap);
  canvas.heading(room, "PRINTED BY THE WHOLE LAUNCH");
  canvas.paragraph(room, std::string_view(record.output).substr(0, kShownOutputBytes),
                   {Face::Code, kNoteText, theme.text}, 0);
  if (record.output.size() > kShownOutputBytes) {
    canvas.paragraph(room, "`warpwalk check` prints the rest.", {Face::Plain, kNoteText, theme.faint});
  }
}

}  // namespace

FindingsHeights heightsOfFindings(const Canvas& canvas, const Walk& walk, const RunControl& runs, float width) {
  constexpr float kFrameAndVerdict = 20 + kSubtitleText * kLineSpacing + 3;
  constexpr float kMostFullHeight = 400;
  const Recording& recording = *walk.recording();
  const auto heightOf = [&](std::string_view words, float size) {
    return real(canvas.wrap(words, {Face::Plain, size}, width - 32).size()) * size * kLineSpacing + kTightGap;
  };

  const std::vector<std::string> assurances = assurancesOf(recording);
  FindingsHeights heights{
      std::min(kFrameAndVerdict + heightOf(assurances.back(), kNoteText) - kTightGap, kLeastHeightForCards - 1),
      kFrameAndVerdict + 2};

  for (const Finding& finding : recording.findings) {
    if (heights.full > kMostFullHeight) break;
    heights.full += 40 + heightOf(finding.message(), kSecondaryText) + heightOf(finding.hint, kNoteText);
    if (&finding == recording.findings.data()) heights.least = heights.full;
  }
  for (const std::string& sentence : assurances) heights.full += heightOf(sentence, kNoteText);

  if (runs.showsPreview()) {
    constexpr float kProgressAndButton = 76;
    heights.full += kProgressAndButton;
    for (const EarlyFinding& finding : laterFindingsOf(runs, recording)) {
      heights.full += 40 + heightOf(finding.message, kSecondaryText);
    }
    heights.least = heights.full;
  }

  if (!runs.showsProgram() && walk.replay() != nullptr) {
    const LaunchRecord& record = walk.replay()->record();
    if (record.plainMilliseconds) heights.full += heightOf(plainTimeText(record), kNoteText);
    if (!record.output.empty()) {
      heights.full += 30 + heightOf(std::string_view(record.output).substr(0, kShownOutputBytes), kNoteText);
      heights.least = std::max(heights.least, heights.full);
    }
  }
  return {std::min(heights.least, kMostFullHeight), std::clamp(heights.full, kLeastHeightForCards, kMostFullHeight)};
}

void drawFindingsPanel(Frame& frame, const Target& target, const RunControl& runs, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  canvas.scrolling(rect, "findings", [&](Rect& room) {
    const Recording& recording = *frame.walk.recording();
    if (runs.showsPreview()) return drawRunSoFar(frame, target, runs, room);

    // The recording's verdict says nothing about code that has not run. Its findings stay, since they may still be
    // being fixed.
    if (runs.failure.happened() || runs.awaitsRun()) {
      canvas.paragraph(room, "Not checked yet", {Face::Bold, kSubtitleText, theme.warning}, 2);
      canvas.paragraph(room, "The latest change has not run.", {Face::Plain, kNoteText, theme.soft}, kTightGap);
      for (size_t i = 0; i < recording.findings.size(); ++i) drawCard(frame, target, i, room);
      return;
    }

    canvas.paragraph(room, headlineOf(recording), {Face::Bold, kSubtitleText, verdictColour(theme, recording)},
                     recording.findings.empty() ? 2 : 6);

    // With little room, the panel still says what was not checked.
    if (rect.height < kLeastHeightForCards) {
      return canvas.paragraph(room, assurancesOf(recording).back(), {Face::Plain, kNoteText, theme.soft}, 0);
    }

    for (size_t i = 0; i < recording.findings.size(); ++i) drawCard(frame, target, i, room);
    for (const std::string& sentence : assurancesOf(recording)) {
      canvas.paragraph(room, sentence, {Face::Plain, kNoteText, theme.soft}, kTightGap);
    }
    if (!runs.showsProgram()) paintTimeAndOutput(canvas, frame.walk.replay()->record(), room);
  });
}

}  // namespace warpwalk::ui
