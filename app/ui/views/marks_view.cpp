#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/state/explorer.hpp"
#include "ui/views/guide_link.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using experiments::Mark;

/// Says how much of each budget the case has used.
std::string spendingText(const Mark& mark) {
  std::vector<std::string> parts;
  for (const auto& [count, spent, allowed] : mark.spendings) {
    parts.push_back(fmt::format("{} {} of {}", replaced(count->key, "_", " "), grouped(spent), grouped(allowed)));
  }
  return fmt::format("{}", fmt::join(parts, " · "));
}

std::string verdictOfCase(const Mark& mark) {
  if (mark.verdict == Mark::Verdict::Passed) return "passed";
  return mark.kind.empty() ? "could not run" : mark.kind;
}

/// Draws one case's row, and with `explains`, its message and hint. Returns whether the row was clicked.
bool drawMark(const Canvas& canvas, const Mark& mark, bool explains, bool costsAreTaught, Rect& room) {
  const Theme& theme = canvas.theme;
  const bool passed = mark.verdict == Mark::Verdict::Passed;
  Rect row = room.takeTop(32, kLineGap);
  const bool clicked = canvas.link(row, mark.label, false).clicked;
  canvas.text(row.takeLeft(160, kItemGap), verdictOfCase(mark),
              {Face::Bold, kDetailText, passed ? theme.good : theme.bad}, kIndexText);
  row.takeLeft(canvas.text(row, mark.label, {Face::Plain, kBodyText, theme.text}, kLabelText), 16);
  if (mark.verdict != Mark::Verdict::Mistaken && costsAreTaught) {
    canvas.text(row, spendingText(mark), {Face::Plain, kNoteText, theme.faint, Align::Right}, kShrunkDigits);
  }
  if (!explains) return clicked;

  Rect text = room;
  text.takeLeft(168);
  canvas.paragraph(text, mark.message, {Face::Plain, kDetailText, theme.text}, kLineGap);
  canvas.paragraph(text, mark.hint, {Face::Plain, kSecondaryText, theme.soft}, kItemGap);
  room.takeTop(text.y - room.y);
  return clicked;
}

/// Returns the case that was clicked, or null.
const Mark* drawCases(const Canvas& canvas, const experiments::Marks& marks, bool costsAreTaught, Rect rect) {
  const Mark* clicked = nullptr;
  canvas.scrolling(rect, "marks", [&](Rect& room) {
    // A mistake mostly shows in several cases, and is explained only in the first.
    std::set<std::string> explained;
    for (const Mark& mark : marks.cases) {
      const bool explains = mark.verdict != Mark::Verdict::Passed && explained.insert(mark.kind).second;
      if (drawMark(canvas, mark, explains, costsAreTaught, room)) clicked = &mark;
    }
  });
  return clicked;
}

/// Shows how the answer to an exercise does in each case.
class MarksView final : public View {
 public:
  MarksView(const Target& target, const RunControl& runs, Navigator& navigator, Explorer& explorer,
            const GuideLink& guide)
      : View({.kind = ViewKind::Marks,
              .title = "Marks",
              .hint = "Your answer in each of the exercise's cases",
              .needs = ViewNeeds::Nothing,
              .wide = true}),
        target_(target),
        runs_(runs),
        navigator_(navigator),
        explorer_(explorer),
        guide_(guide) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  [[nodiscard]] bool isOffered(const Walk& walk) const override {
    return View::isOffered(walk) && target_.file().exercise;
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& /*walk*/) const override {
    if (!target_.file().exercise) fail("--view marks is for an exercise");
  }

 private:
  const Target& target_;
  const RunControl& runs_;
  Navigator& navigator_;
  Explorer& explorer_;
  const GuideLink& guide_;
};

void MarksView::draw(Frame& frame, const ViewRoom& room) {
  frame.canvas.panel(room.body);
  Rect body = room.body.inset(20, 6);
  const Canvas& canvas = frame.canvas;

  if (!target_.file().exercise) return;
  const experiments::Marks* marks = runs_.running() ? nullptr : explorer_.marks();
  if (marks == nullptr) return canvas.notice(body, "Running your kernel in each case…");
  guide_.noteMarks(marks->passed());

  Rect head = body.takeTop(48).inset(0, 8);
  const lesson::CoursePosition position = target_.coursePosition();
  const bool wantsNext = marks->passed() && !position.nextId.empty() &&
                         canvas.button(head.takeRight(130, kItemGap), "Next lesson", true, position.nextTitle.c_str());
  canvas.text(head, marks->headline() + ".",
              {Face::Bold, kHeadlineText, marks->passed() ? canvas.theme.good : canvas.theme.warning});
  canvas.paragraph(body,
                   fmt::format("An answer must be right, free of mistakes and within its budget in every case. Each "
                               "marking draws new inputs, this one with seed {}. Click a case to step through it.",
                               marks->seed),
                   {Face::Plain, kSecondaryText, canvas.theme.soft}, kControlGap);

  const bool costsAreTaught = target_.shows(lesson::Panel::Memory);
  const Mark* clicked = drawCases(canvas, *marks, costsAreTaught, body.inset(-16, 0));
  if (wantsNext) return navigator_.open(position.nextId);
  if (clicked == nullptr) return;

  // A case that costs too much opens in the view that shows costs.
  const bool showsCosts = clicked->verdict == Mark::Verdict::OverBudget && costsAreTaught;
  frame.walk.view = showsCosts ? ViewKind::Memory : ViewKind::Threads;
  navigator_.follow(clicked->setup);
}

}  // namespace

std::unique_ptr<View> makeMarksView(const ViewParts& parts) {
  return std::make_unique<MarksView>(parts.target, parts.runs, parts.navigator, parts.explorer, parts.guide);
}

}  // namespace warpwalk::ui
