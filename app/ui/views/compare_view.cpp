#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/narration.hpp"
#include "trace/verdict.hpp"
#include "ui/views/scene_picture.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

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

std::string changeText(double before, double after) {
  if (before == after) return "same";
  if (before == 0 || after == 0) return before == 0 ? "new" : "gone";
  if (after >= 2 * before || before >= 2 * after) {
    return fmt::format("{} {:.3g}", after > before ? "×" : "÷", std::max(after / before, before / after));
  }
  return (after > before ? "+" : "-") + percentText(std::abs(after / before - 1));
}

void paintDifferences(const Canvas& canvas, const replay::Replay& pinned, const replay::Replay& current, Rect room) {
  const Theme& theme = canvas.theme;
  // A launch that is wrong may be cheap for that very reason, so it earns no green.
  const bool judged = !pinned.recording().hasErrors() && !current.recording().hasErrors();
  canvas.text(room.takeBottom(20),
              fmt::format("{}{}", kAsWritten, judged ? "" : " A run with a mistake may not have done all the work."),
              {Face::Plain, kCaptionText, theme.faint}, kShrunkText);
  const std::vector<Figure> before = figuresOf(pinned.record());
  const std::vector<Figure> after = figuresOf(current.record());
  Rect labels = room.takeLeft(70);
  for (const char* label : {"", "pinned", "now", "change"}) {
    canvas.text(labels.takeTop(21), label, {Face::Plain, kSecondaryText, theme.faint});
  }
  const float width = room.width / real(before.size());
  for (size_t i = 0; i < before.size(); ++i) {
    Rect column = room.takeLeft(width);
    const bool better = (after[i].value > before[i].value) == before[i].moreIsBetter;
    canvas.text(column.takeTop(21), before[i].name, {Face::Bold, kSecondaryText, theme.soft, Align::Right},
                kShrunkText);
    for (const Figure& figure : {before[i], after[i]}) {
      canvas.text(column.takeTop(21), figure.text, {Face::Code, kDetailText, theme.text, Align::Right}, kShrunkText);
    }
    canvas.text(column.takeTop(21), changeText(before[i].value, after[i].value),
                {Face::BoldCode, kDetailText,
                 before[i].value == after[i].value || !judged ? theme.faint
                 : better                                     ? theme.good
                                                              : theme.warning,
                 Align::Right},
                kShrunkText);
  }
}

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
  CompareView()
      : View({.kind = ViewKind::Compare,
              .title = "Compare",
              .hint = "Play this run beside a pinned one (C)",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .exportsLaterLaunches = false}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// Each of the two runs has its own launch above it.
  [[nodiscard]] LaunchLine launchLine(const Frame& frame) const override {
    return frame.session.comparison.hasPin() ? LaunchLine::None : LaunchLine::Full;
  }

  void takeKeys(const Input& input, Session& session, const Guide& guide) const override {
    if (input.pressed(Key::C) && !guide.asking() && !session.runs.showsProgram()) toggle(session.walk);
  }

  void requireRenderable(const protocol::WindowJob& job, const Session& /*session*/) const override {
    if (!job.pinned) fail("--view compare needs --pin FILE.warp");
  }

 private:
  ScenePicture pinned_{1};
  ScenePicture current_;
};

void CompareView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  Rect controls = room.controls;
  const Canvas& canvas = frame.canvas;
  Comparison& comparison = frame.session.comparison;
  if (comparison.hasPin() && controls.width > 0 && canvas.button(controls.takeRight(80, kControlGap), "Unpin")) {
    comparison.unpin();
  }
  if (frame.presenting && !comparison.hasPin()) controls = body.takeTop(30);
  if (controls.width > 0 &&
      canvas.button(controls.takeRight(130), "Pin this run", !comparison.hasPin(), "Keep it on the left")) {
    comparison.pin(*frame.walk.replay());
  }
  if (!comparison.hasPin()) {
    return canvas.notice(body,
                         "Pin this run. Then change the code or the launch, or open something else, and both runs play "
                         "here side by side, with their differences in cost.");
  }
  paintDifferences(canvas, *comparison.pinned.replay(), *frame.walk.replay(), body.takeBottom(106, kItemGap));
  canvas.line({body.x, body.bottom() + 3}, {body.right(), body.bottom() + 3}, canvas.theme.control, 2);
  body.takeTop(kTightGap);
  canvas.line({body.centre().x, body.y}, {body.centre().x, body.bottom()}, canvas.theme.control, 2);
  Frame left = frame.about(comparison.pinned);
  drawComparedRun(left, pinned_, "Pinned", body.takeLeft(body.width / 2 - 14, 28));
  drawComparedRun(frame, current_, "Now", body);
  frame.unsettled = frame.unsettled || left.unsettled;
}

}  // namespace

std::unique_ptr<View> makeCompareView() { return std::make_unique<CompareView>(); }

}  // namespace warpwalk::ui
