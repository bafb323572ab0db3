#include "ui/panels/lesson_panel.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using Phase = Guide::Phase;

constexpr float kMostHeight = 300;
constexpr float kMostHeightOfGuesses = 220;
constexpr float kButtonHeight = 30;
/// So that Next stays under the pointer from one stop to the next.
constexpr float kLeastStopHeight = 134;

/// Places buttons left to right, wrapping, and takes their rows from the room.
class ButtonRow {
 public:
  ButtonRow(const Canvas& canvas, Rect& room) : canvas_(canvas), room_(room) {}

  Rect next(std::string_view label, float extra = 0) {
    const float width = std::min(canvas_.widthOf(label, {Face::Plain, kSecondaryText}) + 22 + extra, room_.width);
    if (width > row_.width) row_ = room_.takeTop(kButtonHeight, kControlGap);
    return row_.takeLeft(width, 7);
  }
  bool button(const std::string& label, bool primary = false) { return canvas_.button(next(label), label, primary); }

 private:
  const Canvas& canvas_;
  Rect& room_;
  Rect row_;
};

void drawNextLesson(Frame& frame, ButtonRow& row, bool primary) {
  const lesson::CoursePosition position = frame.session.target.coursePosition();
  if (!position.nextId.empty() &&
      frame.canvas.button(row.next("Next lesson"), "Next lesson", primary, position.nextTitle.c_str())) {
    frame.session.open(position.nextId);
  }
}

void drawMistake(const Frame& frame, Rect& room) {
  if (!frame.guide.mistake().empty()) {
    frame.canvas.paragraph(room, frame.guide.mistake(), {Face::Plain, kSecondaryText, frame.canvas.theme.bad});
  }
}

void drawStop(Frame& frame, Rect& room, const lesson::LaunchFile& file) {
  const Canvas& canvas = frame.canvas;
  Guide& guide = frame.guide;
  const size_t stop = guide.stop();
  Rect top = room.takeTop(kButtonHeight, kControlGap);
  if (canvas.button(top.takeRight(74, 7), "Leave")) guide.dismiss();
  const char* next = stop + 1 < file.tour.size() ? "Next stop" : file.prediction ? "Predict" : "Finish";
  if (canvas.button(top.takeRight(100, 7), next, true)) guide.goToStop(stop + 1);
  if (stop > 0 && canvas.button(top.takeRight(90, 7), "Previous")) guide.goToStop(stop - 1);
  canvas.text(top, fmt::format("STOP {} OF {}", stop + 1, file.tour.size()),
              {Face::Bold, kCaptionText, canvas.theme.keyword});
  const float start = room.y;
  canvas.paragraph(room, file.tour[stop].text,
                   {Face::Plain, kBodyText, guide.strayed() ? canvas.theme.faint : canvas.theme.text}, kTightGap);
  drawMistake(frame, room);
  if (guide.strayed() && ButtonRow(canvas, room).button("You have changed the run. Back to this stop")) {
    guide.goToStop(stop);
  }
  room.takeTop(std::max(kLeastStopHeight - kButtonHeight - (room.y - start), 0.0F));
}

void drawPrediction(Frame& frame, Rect& room, const lesson::Prediction& prediction) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Guide& guide = frame.guide;
  const bool asking = guide.asking();
  canvas.text(room.takeTop(20, kTightGap), "YOUR PREDICTION", {Face::Bold, kCaptionText, theme.keyword});
  canvas.paragraph(room, prediction.question,
                   {Face::Plain, asking ? kSubtitleText : kSecondaryText, asking ? theme.text : theme.faint});
  drawMistake(frame, room);
  if (!asking) {
    canvas.paragraph(room, guide.verdict(), {Face::Bold, kSubtitleText, guide.wasRight() ? theme.good : theme.warning},
                     kLineGap);
    canvas.paragraph(room, prediction.explanation, {Face::Plain, kBodyText, theme.text});
  }
  ButtonRow choices(canvas, room);
  for (const std::string& choice : asking ? prediction.choices : std::vector<std::string>{}) {
    if (canvas.button(choices.next(choice, 30), choice, true)) guide.choose(choice);
  }
  ButtonRow row(canvas, room);
  if (!asking) drawNextLesson(frame, row, true);
  if (row.button("Back to the lesson")) guide.finish();
  if (!asking && row.button("Ask again")) guide.ask();
}

void drawVariantChoice(Frame& frame, ButtonRow& row, const std::vector<std::string>& variants) {
  // The menu's first item is the lesson as it comes, and the variants follow.
  const auto nameAt = [&](size_t item) { return item == 0 ? "default" : variants[item - 1]; };
  const auto found = std::ranges::find(variants, frame.session.target.request.variant);
  const size_t current = found == variants.end() ? 0 : found - variants.begin() + 1;
  const auto list = [&] {
    Menu menu{.current = current};
    for (size_t item = 0; item <= variants.size(); ++item) menu.items.push_back({nameAt(item)});
    return menu;
  };

  const std::string label = "variant: " + nameAt(current);
  if (const auto picked = drawChoice(frame.canvas, row.next(label, 14), "variant", label, list)) {
    frame.session.navigator.follow({nameAt(*picked)});
  }
}

void drawIntroduction(Frame& frame, Rect& room, const lesson::LaunchFile& file) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  if (!file.text.empty()) canvas.paragraph(room, file.text, {Face::Plain, kBodyText, canvas.theme.text});
  ButtonRow first(canvas, room);
  if (!file.tour.empty() && first.button("Take the tour", true)) frame.guide.goToStop(0);
  if (file.prediction && first.button("Predict")) frame.guide.ask();
  if (!file.variants.empty()) drawVariantChoice(frame, first, file.variants);
  if (file.suggestions.empty()) return;
  canvas.heading(room, "TRY THIS");
  ButtonRow row(canvas, room);
  for (const lesson::Suggestion& suggestion : file.suggestions) {
    if (row.button(suggestion.label)) session.navigator.follow(suggestion.setup);
  }
}

void drawGuesses(Frame& frame, KernelList& kernels, Rect& room, const lesson::LaunchFile& file) {
  const Canvas& canvas = frame.canvas;
  // A template asks for its arguments here, and goes on showing them once they are given.
  if (file.launches[0].kernel.empty() && frame.session.runs.shownPlan().launches[0].kernel.ends_with('>')) {
    canvas.heading(room, "THE TEMPLATE'S ARGUMENTS");
    drawTemplateArguments(frame, kernels, room);
  }
  if (frame.walk.replay() == nullptr || frame.walk.replay()->recording().guesses.empty()) return;
  std::vector<std::string> texts;
  for (const Guess& guess : frame.walk.replay()->recording().guesses) texts.push_back(guess.text);
  canvas.text(room.takeTop(20, kTightGap), "GUESSED FROM THE CODE AND A TRIAL RUN",
              {Face::Bold, kLabelText, canvas.theme.warning});
  canvas.paragraph(room, fmt::format("{}", fmt::join(texts, "; ")), {Face::Plain, kSecondaryText, canvas.theme.soft},
                   kTightGap);
}

}  // namespace

void LessonPanel::drawExercise(Frame& frame, Rect& room, const lesson::LaunchFile& file) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const std::vector<std::string>& hints = file.exercise->hints;
  if (std::exchange(opening_, session.target.openings()) != session.target.openings() || hint_ > hints.size())
    hint_ = 0;
  // A hint takes the task's place, which leaves the editor its room.
  if (hint_ > 0) {
    canvas.text(room.takeTop(20, kLineGap), fmt::format("HINT {} OF {}", hint_, hints.size()),
                {Face::Bold, kCaptionText, canvas.theme.keyword});
  }
  canvas.paragraph(room, hint_ > 0 ? hints[hint_ - 1] : file.text, {Face::Plain, kBodyText, canvas.theme.text});
  if (const std::string& reason = session.safekeeping.whyAnswerUnsaved(); !reason.empty()) {
    canvas.paragraph(room, "Your answer is not saved: " + reason + ".", {Face::Bold, kSecondaryText, canvas.theme.bad});
  }
  ButtonRow row(canvas, room);
  if (row.button("Check my answer", true)) {
    frame.walk.view = ViewKind::Marks;
    session.runs.change(session.target.request);
  }
  if (hint_ < hints.size() && row.button(hint_ == 0 ? "A hint" : "Next hint")) ++hint_;
  if (hint_ > 0 && row.button("The task")) hint_ = 0;
  if (hint_ == 0 && session.document.edited() &&
      canvas.button(row.next("Start again"), "Start again", false, "Ctrl+Z brings your work back")) {
    session.document.revert();
  }
}

void LessonPanel::draw(Frame& frame, Rect& room) {
  // A copy, since a button may open another variant.
  const lesson::LaunchFile file = frame.session.target.file();
  const Phase phase = frame.guide.phase();
  const float before = height_;
  const Rect rect =
      before > 0
          ? room.takeTop(std::min(before + 21, file.text.empty() ? kMostHeightOfGuesses : kMostHeight), kSectionGap)
          : Rect{room.x, room.y, room.width, 0};
  frame.canvas.scrolling(rect, "lesson", [&](Rect& inside) {
    const float top = inside.y;
    if (phase == Phase::Touring) {
      drawStop(frame, inside, file);
    } else if (phase != Phase::Free) {
      drawPrediction(frame, inside, *file.prediction);
    } else if (file.exercise) {
      drawExercise(frame, inside, file);
    } else {
      drawIntroduction(frame, inside, file);
      drawGuesses(frame, kernels_, inside, file);
    }
    height_ = std::round(inside.y - top);
  });
  frame.unsettled = frame.unsettled || height_ != before;
}

}  // namespace warpwalk::ui
