#include "ui/views/time/timed_view.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/views/card_choice.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kSizeChoiceWidth = 180;

/// Says what the estimate is of, and how far it can be trusted.
std::string conditionsOf(const protocol::Sweep& timed) {
  const protocol::SweepPoint& point = timed.points[0];
  const std::string size = timed.timedSizes.empty()
                               ? " at this launch's own size"
                               : ", on a larger problem" + protocol::withSizesText(timed.timedSizes);
  return fmt::format("A model, not a measurement: {}, for the optimised kernel{}.", point.estimate->label(), size);
}

}  // namespace

TimedView::TimedView(ViewKind kind, const char* title, const char* hint, const Target& target, Explorer& explorer)
    : View({.kind = kind,
            .title = title,
            .hint = hint,
            .tabRow = TabRow::Configurations,
            .panel = lesson::Panel::Configurations,
            .wide = true,
            .presentsCaption = true}),
      target_(target),
      explorer_(explorer) {}

void TimedView::requireRenderable(const protocol::WindowJob& job, const Walk& walk) const {
  const std::optional<Estimate>& estimate = walk.replay()->record().estimate;
  if (target_.isRecording() && !(estimate && (!job.card || job.card == estimate->card))) {
    fail("a recording has an estimate only for the card that it was made for: give its source");
  }
}

void TimedView::drawChoices(const Frame& frame, Rect row) const {
  drawCardChoice(frame, explorer_, row.takeRight(kCardChoiceWidth, kControlGap));
  const std::vector<std::string> sizes{"as launched", "large"};
  const size_t current = timings().enlarges() ? 1 : 0;
  const auto picked =
      drawChoice(frame.canvas, row.takeRight(kSizeChoiceWidth), "problem size", "size: " + sizes[current], sizes,
                 current, "On a small problem, the cost of launching hides all else");
  if (picked) explorer_.options.enlarges = *picked == 1;
}

void TimedView::draw(Frame& frame, const ViewRoom& room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Rect body = room.body;
  if (frame.walk.replay()->record().refused) {
    return canvas.notice(body, "CUDA refuses this launch, so it takes no time.");
  }

  if (timings().canChoose() && room.controls.width > 0) {
    const bool fits = room.controls.width >= kCardChoiceWidth + kSizeChoiceWidth + kControlGap;
    drawChoices(frame, fits ? room.controls : body.takeTop(28, kControlGap));
  }
  body.takeTop(kTightGap);

  const protocol::Sweep* timed = timings().shown();
  if (!timings().error().empty()) {
    return canvas.paragraph(body, capitalised(timings().error()), {Face::Plain, kDetailText, theme.bad});
  }
  if (timed == nullptr) return canvas.notice(body, "Running a sample of the optimised kernel's blocks…");

  const protocol::SweepPoint& point = timed->points[0];
  if (!point.estimate) {
    const std::string& why = point.whyUnestimated;
    if (!why.empty()) {
      return canvas.notice(body, "There is no estimate, since " + why + (why.ends_with('.') ? "" : "."));
    }
    return canvas.notice(body, point.ran ? "This recording has no estimate. Open its source to get one."
                                         : "This launch does not end, so it has no time.");
  }

  canvas.text(body.takeBottom(22, kLineGap), conditionsOf(*timed), {Face::Plain, kNoteText, theme.faint}, kShrunkText);
  if (frame.walk.recording()->hasErrors()) {
    canvas.text(body.takeBottom(22), "This run has a mistake. Mend that first: a wrong kernel may well be faster.",
                {Face::Bold, kNoteText, theme.bad}, kShrunkText);
  }
  drawEstimate(frame, *timed, body);
}

}  // namespace warpwalk::ui
