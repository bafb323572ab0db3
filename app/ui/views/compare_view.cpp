#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/narration.hpp"
#include "trace/verdict.hpp"
#include "ui/state/comparison.hpp"
#include "ui/state/running/run_control.hpp"
#include "ui/views/scene_picture.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kFigureRowHeight = 21;

/// One of the counts in which two runs are compared.
struct Figure {
  const char* name;
  double value;
  std::string text;
  bool moreIsBetter = false;
};

std::vector<Figure> figuresOf(const LaunchRecord& record) {
  const Cost& cost = record.cost;
  const auto count = [](const char* name, uint64_t number) {
    return Figure{name, static_cast<double>(number), grouped(number)};
  };
  const double used = shareOf(cost.usedBytes, cost.sectors() * kSectorBytes);
  return {count("global requests", cost.globalRequests()),
          count("sectors", cost.sectors()),
          {"bytes used", used, percentText(used), true},
          count("wavefronts", cost.wavefronts()),
          count("divergent", cost.divergentBranches),
          {"active lanes", cost.activeLanes(), fmt::format("{:.3g}", cost.activeLanes()), true},
          count("idle threads", record.idleThreads)};
}

/// Gives a large change as a factor, and a small one as a percentage.
std::string changeText(double before, double after) {
  if (before == after) return "same";
  if (before == 0) return "new";
  if (after == 0) return "gone";
  if (after >= 2 * before) return fmt::format("× {:.3g}", after / before);
  if (before >= 2 * after) return fmt::format("÷ {:.3g}", before / after);
  return (after > before ? "+" : "-") + percentText(std::abs(after / before - 1));
}

Colour colourOfChange(const Theme& theme, const Figure& before, const Figure& after) {
  if (before.value == after.value) return theme.faint;
  const bool better = (after.value > before.value) == before.moreIsBetter;
  return better ? theme.good : theme.warning;
}

/// Paints a table with a column for each figure: its name, its value in both runs, and the change.
void paintDifferences(const Canvas& canvas, const replay::Replay& pinned, const replay::Replay& current, Rect room) {
  const Theme& theme = canvas.theme;

  // A launch that is wrong may be cheap for that very reason, so it earns no green.
  const bool bothCorrect = !pinned.recording().hasErrors() && !current.recording().hasErrors();
  const char* caveat = bothCorrect ? "" : " A run with a mistake may not have done all the work.";
  canvas.text(room.takeBottom(20), fmt::format("{}{}", kAsWritten, caveat), {Face::Plain, kCaptionText, theme.faint},
              kShrunkText);

  Rect labels = room.takeLeft(70);
  for (const char* label : {"", "pinned", "now", "change"}) {
    canvas.text(labels.takeTop(kFigureRowHeight), label, {Face::Plain, kSecondaryText, theme.faint});
  }

  const std::vector<Figure> before = figuresOf(pinned.record());
  const std::vector<Figure> after = figuresOf(current.record());
  const float width = room.width / real(before.size());
  for (size_t i = 0; i < before.size(); ++i) {
    Rect column = room.takeLeft(width);
    const auto write = [&](std::string_view text, Face face, float size, Colour colour) {
      canvas.text(column.takeTop(kFigureRowHeight), text, {face, size, colour, Align::Right}, kShrunkText);
    };
    write(before[i].name, Face::Bold, kSecondaryText, theme.soft);
    write(before[i].text, Face::Code, kDetailText, theme.text);
    write(after[i].text, Face::Code, kDetailText, theme.text);
    write(changeText(before[i].value, after[i].value), Face::BoldCode, kDetailText,
          bothCorrect ? colourOfChange(theme, before[i], after[i]) : theme.faint);
  }
}

/// Draws one half of the view: the run's title, verdict and launch, its picture, and the step's sentence.
void drawComparedRun(Frame& frame, ScenePicture& scene, std::string_view title, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const Recording& recording = replay.recording();

  Rect row = room.takeTop(24);
  row.takeLeft(canvas.text(row, title, {Face::Bold, kBodyText, theme.text}), kGroupGap);
  row.takeRight(
      canvas.text(row, headlineOf(recording), {Face::Bold, kNoteText, verdictColour(theme, recording), Align::Right}),
      kGroupGap);
  canvas.text(
      row, fmt::format("{} · {} steps", replay.program().files[replay.program().line.file], walk.playback.lastStep()),
      {Face::Plain, kNoteText, theme.faint}, kShrunkText);
  canvas.text(room.takeTop(24), replay::shortLaunchText(replay), {Face::BoldCode, kDetailText, theme.text},
              kShrunkText);

  if (!replay.record().isKept()) return canvas.notice(room, "This launch's steps were not kept.");
  Rect words = room.takeBottom(40);
  canvas.clipped(words,
                 [&] { canvas.paragraph(words, frame.walk.sentence(), {Face::Plain, kCaptionText, theme.soft}); });
  scene.draw(frame, room.inset(-8, 0));
}

/// Plays the pinned run and the current one side by side, above their costs.
class CompareView final : public View {
 public:
  CompareView(const Target& target, const RunControl& runs, Comparison& comparison, const GuideLink& guide)
      : View({.kind = ViewKind::Compare,
              .title = "Compare",
              .hint = "Play this run beside a pinned one (C)",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .exportsLaterLaunches = false}),
        target_(target),
        runs_(runs),
        comparison_(comparison),
        guide_(guide),
        pinned_(target, guide, 1),
        current_(target, guide) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// Each of the two runs has its own launch above it.
  [[nodiscard]] LaunchLine launchLine(const Frame& /*frame*/) const override {
    return comparison_.hasPin() ? LaunchLine::None : LaunchLine::Full;
  }

  void takeKeys(const Input& input, Walk& walk) const override {
    if (input.pressed(Key::C) && !guide_.asking() && !runs_.showsProgram()) toggle(walk);
  }

  void requireRenderable(const protocol::WindowJob& job, const Walk& /*walk*/) const override {
    if (!job.pinned) fail("--view compare needs --pin FILE.warp");
  }

 private:
  const Target& target_;
  const RunControl& runs_;
  Comparison& comparison_;
  const GuideLink& guide_;

  ScenePicture pinned_;
  ScenePicture current_;
};

void CompareView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;

  if (comparison_.hasPin() && controls.width > 0 && canvas.button(controls.takeRight(80, kControlGap), "Unpin")) {
    comparison_.unpin();
  }
  if (frame.presenting && !comparison_.hasPin()) controls = body.takeTop(30);
  if (controls.width > 0 &&
      canvas.button(controls.takeRight(130), "Pin this run", !comparison_.hasPin(), "Keep it on the left")) {
    const bool canRunAgain = !target_.isRecording() && !runs_.isProgram();
    comparison_.pin(*frame.walk.replay(), canRunAgain ? std::optional(runs_.shownRequest()) : std::nullopt);
  }

  if (!comparison_.hasPin()) {
    return canvas.notice(body,
                         "Pin this run. Then change the code or the launch, or open something else, and both runs play "
                         "here side by side, with their differences in cost.");
  }

  // Lines divide the table at the bottom from the runs, and the runs from each other.
  paintDifferences(canvas, *comparison_.pinned.replay(), *frame.walk.replay(), body.takeBottom(106, kItemGap));
  canvas.line({body.x, body.bottom() + 3}, {body.right(), body.bottom() + 3}, canvas.theme.control, 2);
  body.takeTop(kTightGap);
  canvas.line({body.centre().x, body.y}, {body.centre().x, body.bottom()}, canvas.theme.control, 2);

  Frame left = frame.about(comparison_.pinned);
  drawComparedRun(left, pinned_, "Pinned", body.takeLeft(body.width / 2 - 14, 28));
  drawComparedRun(frame, current_, "Now", body);
  frame.unsettled = frame.unsettled || left.unsettled;
}

}  // namespace

std::unique_ptr<View> makeCompareView(const ViewParts& parts) {
  return std::make_unique<CompareView>(parts.target, parts.runs, parts.comparison, parts.guide);
}

}  // namespace warpwalk::ui
