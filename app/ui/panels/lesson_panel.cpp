#include "ui/panels/lesson_panel.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "trace/verdict.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using Phase = Guide::Phase;

constexpr float kMostHeight = 300;
constexpr float kMostHeightOfGuesses = 220;
/// The contents are measured here while the panel is not shown.
constexpr Rect kOutOfSight{0, -1000, 468, 0};
constexpr float kButtonHeight = 30;
/// A stop is at least this high, so that the layout stays put from one stop to the next.
constexpr float kLeastStopHeight = 134;

/// Places buttons left to right, wrapping, and takes their rows from the room.
class ButtonRow {
 public:
  ButtonRow(const Canvas& canvas, Rect& room) : canvas_(canvas), room_(room) {}

  /// Returns the place for a control with this label, and `extra` width besides.
  Rect next(std::string_view label, float extra = 0) {
    const float width = std::min(canvas_.widthOf(label, {Face::Plain, kSecondaryText}) + 22 + extra, room_.width);
    if (width > row_.width) row_ = room_.takeTop(kButtonHeight, kControlGap);
    return row_.takeLeft(width, 7);
  }
  bool button(const std::string& label, bool primary = false) {
    return !canvas_.isExport() && canvas_.button(next(label), label, primary);
  }

 private:
  const Canvas& canvas_;
  Rect& room_;
  Rect row_;
};

/// Says why the lesson's stop or question does not fit its run, if it does not.
void paintLessonMistake(const Canvas& canvas, const Guide& guide, Rect& room) {
  if (guide.mistake().empty()) return;
  canvas.paragraph(room, guide.mistake(), {Face::Plain, kSecondaryText, canvas.theme.bad});
}

const char* labelAfterStop(const lesson::LaunchFile& file, size_t stop) {
  if (stop + 1 < file.tour.size()) return "Next stop";
  return file.prediction ? "Predict" : "Finish";
}

void drawStop(const Canvas& canvas, Guide& guide, Rect& room, const lesson::LaunchFile& file) {
  const size_t stop = guide.stop();
  Rect top = room.takeTop(kButtonHeight, kControlGap);
  if (canvas.button(top.takeRight(74, 7), "Leave")) guide.dismiss();
  if (canvas.button(top.takeRight(100, 7), labelAfterStop(file, stop), true)) guide.goToStop(stop + 1);
  if (stop > 0 && canvas.button(top.takeRight(90, 7), "Previous")) guide.goToStop(stop - 1);
  canvas.text(top, fmt::format("STOP {} OF {}", stop + 1, file.tour.size()),
              {Face::Bold, kCaptionText, canvas.theme.keyword});

  const float textTop = room.y;
  canvas.lessonText(room, file.tour[stop].text,
                    {Face::Plain, kBodyText, guide.strayed() ? canvas.theme.faint : canvas.theme.text}, kTightGap);
  paintLessonMistake(canvas, guide, room);
  if (guide.strayed() && ButtonRow(canvas, room).button("You have changed the run. Back to this stop")) {
    guide.goToStop(stop);
  }
  room.takeTop(std::max(kLeastStopHeight - kButtonHeight - (room.y - textTop), 0.0F));
}

/// Returns the name of the variant that the user picks, if any.
std::optional<std::string> drawVariantChoice(const Canvas& canvas, ButtonRow& row,
                                             const std::vector<std::string>& variants,
                                             const std::optional<std::string>& open) {
  // The menu's first item is the lesson as it comes, and the variants follow.
  const auto nameAt = [&](size_t item) { return item == 0 ? "default" : variants[item - 1]; };
  const auto found = std::ranges::find(variants, open);
  const size_t current = found == variants.end() ? 0 : found - variants.begin() + 1;
  const auto list = [&] {
    Menu menu{.current = current};
    for (size_t item = 0; item <= variants.size(); ++item) menu.items.push_back({nameAt(item)});
    return menu;
  };

  const std::string label = "variant: " + nameAt(current);
  const auto picked = drawChoice(canvas, row.next(label, 14), "variant", label, list);
  if (!picked) return std::nullopt;
  return nameAt(*picked);
}

}  // namespace

LessonPanel::LessonPanel(Parts parts)
    : target_(parts.target),
      document_(parts.document),
      autosave_(parts.autosave),
      runs_(parts.runs),
      navigator_(parts.navigator),
      guide_(parts.guide),
      launchFields_(parts.launchFields) {}

void LessonPanel::drawPrediction(const Canvas& canvas, Rect& room, const lesson::Prediction& prediction) const {
  const Theme& theme = canvas.theme;
  const bool asking = guide_.asking();
  canvas.text(room.takeTop(20, kTightGap), "YOUR PREDICTION", {Face::Bold, kCaptionText, theme.keyword});
  canvas.lessonText(room, prediction.question,
                    {Face::Plain, asking ? kSubtitleText : kSecondaryText, asking ? theme.text : theme.faint});
  paintLessonMistake(canvas, guide_, room);

  if (asking) {
    ButtonRow choices(canvas, room);
    for (const std::string& choice : prediction.choices) {
      if (canvas.labelButton(choices.next(choice, 30), choice, true)) guide_.choose(choice);
    }
  } else {
    canvas.paragraph(room, guide_.verdict(),
                     {Face::Bold, kSubtitleText, guide_.wasRight() ? theme.good : theme.warning}, kLineGap);
    canvas.lessonText(room, prediction.explanation, {Face::Plain, kBodyText, theme.text});
  }

  ButtonRow row(canvas, room);
  const lesson::CoursePosition position = target_.coursePosition();
  const bool offersNext = !asking && !position.nextId.empty();
  if (offersNext && canvas.button(row.next("Next lesson"), "Next lesson", true, position.nextTitle.c_str())) {
    navigator_.open(position.nextId);
  }
  if (row.button("Back to the lesson")) guide_.finish();
  if (!asking && row.button("Ask again")) guide_.ask();
}

void LessonPanel::drawIntroduction(const Canvas& canvas, Rect& room, const lesson::LaunchFile& file) const {
  if (!file.topic.empty()) {
    canvas.text(room.takeTop(20, kLineGap), file.topic, {Face::Bold, kNoteText, canvas.theme.keyword});
  }
  if (!file.text.empty()) canvas.lessonText(room, file.text, {Face::Plain, kBodyText, canvas.theme.text});

  ButtonRow buttons(canvas, room);
  if (!file.tour.empty() && buttons.button("Take the tour", true)) guide_.goToStop(0);
  if (file.prediction && buttons.button("Predict")) guide_.ask();
  if (!file.variants.empty()) {
    const auto variant = drawVariantChoice(canvas, buttons, file.variants, target_.request.variant);
    if (variant) navigator_.follow({.variant = variant});
  }

  if (file.suggestions.empty() || canvas.isExport()) return;
  canvas.heading(room, "TRY THIS");
  ButtonRow suggestions(canvas, room);
  for (const lesson::Suggestion& suggestion : file.suggestions) {
    if (suggestions.button(suggestion.label)) navigator_.follow(suggestion.setup);
  }
}

void LessonPanel::drawGuesses(Frame& frame, Rect& room, const lesson::LaunchFile& file) const {
  const Canvas& canvas = frame.canvas;

  // A template asks for its arguments here, and goes on showing them once they are given.
  if (file.launches[0].kernel.empty() && runs_.shownPlan().launches[0].kernel.ends_with('>')) {
    canvas.heading(room, "THE TEMPLATE'S ARGUMENTS");
    launchFields_.drawTemplateArguments(frame, room);
  }

  if (const Recording* recording = frame.walk.recording(); recording != nullptr && recording->setAside) {
    canvas.paragraph(room, setAsideText(*recording->setAside), {Face::Plain, kSecondaryText, canvas.theme.warning},
                     kTightGap);
  }

  if (frame.walk.replay() == nullptr || frame.walk.replay()->recording().guesses.empty()) return;
  std::vector<std::string> texts;
  for (const Guess& guess : frame.walk.replay()->recording().guesses) texts.push_back(guess.text);
  canvas.text(room.takeTop(20, kTightGap), "GUESSED FROM THE CODE AND A TRIAL RUN",
              {Face::Bold, kLabelText, canvas.theme.warning});
  canvas.paragraph(room, fmt::format("{}", fmt::join(texts, "; ")), {Face::Plain, kSecondaryText, canvas.theme.soft},
                   kTightGap);
}

void LessonPanel::drawExercise(Frame& frame, Rect& room, const lesson::LaunchFile& file) {
  const Canvas& canvas = frame.canvas;
  const std::vector<std::string>& hints = file.exercise->hints;
  if (opening_ != target_.openings() || hint_ > hints.size()) hint_ = 0;
  opening_ = target_.openings();

  // A hint takes the task's place, which leaves the editor its room.
  if (hint_ > 0) {
    canvas.text(room.takeTop(20, kLineGap), fmt::format("HINT {} OF {}", hint_, hints.size()),
                {Face::Bold, kCaptionText, canvas.theme.keyword});
  }
  canvas.lessonText(room, hint_ > 0 ? hints[hint_ - 1] : file.text, {Face::Plain, kBodyText, canvas.theme.text});
  if (const std::string& reason = autosave_.whyAnswerUnsaved(); !reason.empty()) {
    canvas.paragraph(room, "Your answer is not saved: " + reason + ".", {Face::Bold, kSecondaryText, canvas.theme.bad});
  }

  ButtonRow row(canvas, room);
  if (row.button("Check my answer", true)) {
    frame.walk.view = ViewKind::Marks;
    runs_.change(target_.request);
  }
  if (hint_ < hints.size() && row.button(hint_ == 0 ? "A hint" : "Next hint")) ++hint_;
  if (hint_ > 0 && row.button("The task")) hint_ = 0;
  if (hint_ == 0 && document_.edited() &&
      canvas.button(row.next("Start again"), "Start again", false, "Ctrl+Z brings your work back")) {
    document_.revert();
  }
}

float LessonPanel::wantedHeight() const {
  const float mostHeight = target_.file().text.empty() ? kMostHeightOfGuesses : kMostHeight;
  return contentHeight_ > 0 ? std::min(contentHeight_ + 21, mostHeight) : 0;
}

void LessonPanel::measure(Frame& frame) {
  // With fields of its own, Tab cannot lead into the unseen panel.
  Canvas canvas = frame.canvas;
  canvas.log = nullptr;
  Fields fields;
  Frame unseen{canvas, fields, frame.walk, frame.highlight};
  draw(unseen, kOutOfSight);
  frame.unsettled = frame.unsettled || unseen.unsettled;
}

void LessonPanel::draw(Frame& frame, Rect rect) {
  // The file is copied, since a button may open another variant.
  const lesson::LaunchFile file = target_.file();
  const Phase phase = guide_.phase();

  const float previousHeight = contentHeight_;

  frame.canvas.scrolling(rect, "lesson", [&](Rect& inside) {
    const float top = inside.y;
    if (phase == Phase::Touring) {
      drawStop(frame.canvas, guide_, inside, file);
    } else if (phase != Phase::Free) {
      drawPrediction(frame.canvas, inside, *file.prediction);
    } else if (file.exercise) {
      drawExercise(frame, inside, file);
    } else {
      drawIntroduction(frame.canvas, inside, file);
      drawGuesses(frame, inside, file);
    }
    contentHeight_ = std::round(inside.y - top);
  });
  frame.unsettled = frame.unsettled || contentHeight_ != previousHeight;
}

}  // namespace warpwalk::ui
