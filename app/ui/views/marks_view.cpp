#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using experiments::Mark;

std::string spendingText(const Mark& mark) {
  std::vector<std::string> parts;
  for (const auto& [count, spent, allowed] : mark.spendings) {
    parts.push_back(fmt::format("{} {} of {}", replaced(count->key, "_", " "), grouped(spent), grouped(allowed)));
  }
  return fmt::format("{}", fmt::join(parts, " · "));
}

/// Returns whether it was clicked.
bool drawMark(const Canvas& canvas, const Mark& mark, bool inFull, Rect& room) {
  const Theme& theme = canvas.theme;
  const bool passed = mark.verdict == Mark::Verdict::Passed;
  Rect row = room.takeTop(32, kLineGap);
  const bool clicked = canvas.link(row, mark.label, false).clicked;
  canvas.text(row.takeLeft(160, kItemGap),
              passed              ? "passed"
              : mark.kind.empty() ? "could not run"
                                  : mark.kind,
              {Face::Bold, kDetailText, passed ? theme.good : theme.bad}, kIndexText);
  row.takeLeft(canvas.text(row, mark.label, {Face::Plain, kBodyText, theme.text}, kLabelText), 16);
  if (mark.verdict != Mark::Verdict::Mistaken) {
    canvas.text(row, spendingText(mark), {Face::Plain, kNoteText, theme.faint, Align::Right}, kShrunkDigits);
  }
  if (!inFull) return clicked;
  Rect text = room;
  text.takeLeft(168);
  canvas.paragraph(text, mark.message, {Face::Plain, kDetailText, theme.text}, kLineGap);
  canvas.paragraph(text, mark.hint, {Face::Plain, kSecondaryText, theme.soft}, kItemGap);
  room.takeTop(text.y - room.y);
  return clicked;
}

/// Shows how the answer to an exercise does in each case.
class MarksView final : public View {
 public:
  MarksView()
      : View({.kind = ViewKind::Marks,
              .title = "Marks",
              .hint = "Your answer in each of the exercise's cases",
              .needs = ViewNeeds::Nothing,
              .wide = true}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  [[nodiscard]] bool isOffered(const Session& session) const override {
    return View::isOffered(session) && session.target.file().exercise;
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Session& session) const override {
    if (!session.target.file().exercise) fail("--view marks is for an exercise");
  }
};

void MarksView::draw(Frame& frame, const ViewRoom& room) {
  frame.canvas.panel(room.body);
  Rect body = room.body.inset(20, 6);
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  if (!session.target.file().exercise) return;
  const experiments::Marks* marks = session.runs.running() ? nullptr : session.explorer.marks();
  if (marks == nullptr) return canvas.notice(body, "Running your kernel in each case…");
  frame.guide.noteMarks(marks->passed());
  Rect head = body.takeTop(48).inset(0, 8);
  const lesson::CoursePosition position = session.target.coursePosition();
  const bool next = marks->passed() && !position.nextId.empty() &&
                    canvas.button(head.takeRight(130, kItemGap), "Next lesson", true, position.nextTitle.c_str());
  canvas.text(head, marks->headline() + ".",
              {Face::Bold, kHeadlineText, marks->passed() ? canvas.theme.good : canvas.theme.warning});
  canvas.paragraph(body,
                   fmt::format("An answer must be right, free of mistakes and within its budget in every case. Each "
                               "marking draws new inputs, this one with seed {}. Click a case to step through it.",
                               marks->seed),
                   {Face::Plain, kSecondaryText, canvas.theme.soft}, kControlGap);
  std::optional<size_t> picked;
  canvas.scrolling(body.inset(-16, 0), "marks", [&](Rect& rest) {
    // A mistake mostly shows in several cases, and is told once.
    std::set<std::string> told;
    for (size_t i = 0; i < marks->cases.size(); ++i) {
      const Mark& mark = marks->cases[i];
      if (drawMark(canvas, mark, mark.verdict != Mark::Verdict::Passed && told.insert(mark.kind).second, rest)) {
        picked = i;
      }
    }
  });
  if (next) return session.open(position.nextId);
  if (!picked) return;
  frame.walk.view =
      marks->cases[*picked].verdict == Mark::Verdict::OverBudget && session.target.shows(lesson::Panel::Memory)
          ? ViewKind::Memory
          : ViewKind::Threads;
  session.navigator.follow(marks->cases[*picked].setup);
}

}  // namespace

std::unique_ptr<View> makeMarksView() { return std::make_unique<MarksView>(); }

}  // namespace warpwalk::ui
