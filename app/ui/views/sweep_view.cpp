#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/sweep_plots.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;

/// The block, the grid, the result, and then one for each plot.
std::vector<Rect> sweepCells(Rect row, size_t plots) {
  const float shape = plots > 7 ? 60 : 80;
  std::vector<Rect> cells{row.takeLeft(shape, kItemGap), row.takeLeft(shape, 14),
                          row.takeLeft(plots > 5 ? 100 : 140, kItemGap)};
  const float width = row.width / real(plots);
  while (cells.size() < 3 + plots) cells.push_back(row.takeLeft(width - 6, kControlGap));
  return cells;
}

std::string describePoint(const SweepPoint& point) {
  std::string text = capitalised(point.label()) + ": ";
  if (!point.isCorrect()) return text + point.problem;
  text += fmt::format("{} of {} idle, {}.", grouped(point.idleThreads), counted(point.threads(), "thread"),
                      costText(point.cost));
  if (point.timing) {
    text += fmt::format(" Timed {} times, with a grid of {}.", point.timing->runs, extentText(point.timing->grid));
  }
  return point.whyUntimed.empty() ? text : fmt::format("{} Not timed, since {}", text, point.whyUntimed);
}

void drawPoint(Frame& frame, const Sweep& sweep, const std::vector<Plot>& plots, size_t index, Rect row) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const SweepPoint& point = sweep.points[index];
  const Launch& shown = frame.walk.replay()->launch();
  const bool pending = point.verdict == SweepPoint::Verdict::Pending;
  const std::string variant = frame.session.target.request.variant.value_or("");
  const bool current = point.variant.empty()
                           ? point.wasLaunched() && point.block == shown.block && point.grid == shown.grid
                           : point.variant == (variant.empty() ? "default" : variant);
  if (canvas.link(row, point.label(), current).clicked) {
    frame.session.explorer.loadPoint(sweep, point);
  }
  if (!pending) canvas.explain(row, [&] { return describePoint(point); });
  const std::vector<Rect> cells = sweepCells(row.inset(0, std::max(3.0F, row.height / 2 - 17)), plots.size());
  if (point.title.empty()) {
    canvas.text(cells[0], point.shapeText(point.block, point.blockText),
                {Face::BoldCode, kBodyText, theme.text, Align::Right}, kShrunkDigits);
    canvas.text(cells[1], point.shapeText(point.grid, point.gridText),
                {Face::Code, kDetailText, theme.soft, Align::Right}, kShrunkDigits);
  } else {
    canvas.text({cells[0].x, cells[0].y, cells[1].right() - cells[0].x, cells[0].height}, point.title,
                {Face::Bold, kDetailText, theme.text}, kIndexText);
  }
  canvas.text(cells[2], pending ? "waiting" : point.verdictText(),
              {Face::Bold, kDetailText,
               pending             ? theme.faint
               : point.isCorrect() ? (point.warned ? theme.warning : theme.good)
                                   : theme.bad},
              kShrunkDigits);
  for (size_t i = 0; i < plots.size(); ++i) {
    if (const auto& bar = plots[i].bars[index]) paintBar(canvas, plots[i], *bar, point.isCorrect(), cells[3 + i]);
  }
}

std::string methodOf(const Sweep& sweep, const lesson::Ladder* ladder) {
  std::string text(kAsWritten);
  const auto carded =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.onCard.has_value(); });
  if (ladder != nullptr) {
    text += fmt::format(" The {}'s times are of the optimised kernels{}.", ladder->card,
                        protocol::withSizesText(ladder->timedSizes));
  } else if (carded != sweep.points.end()) {
    text += fmt::format(" Occupancy is for the {}.", carded->onCard->card.name);
  }
  if (sweep.gpu.empty()) return sweep.kernel.empty() ? text : text + " The CPU ran these, so nothing is timed here.";
  return sweep.stage < Sweep::Stage::Timing
             ? text
             : fmt::format("{} Timed on the {}{}.", text, sweep.gpu, protocol::withSizesText(sweep.allTimedSizes()));
}

std::string conclusionOf(const Sweep& sweep) {
  if (sweep.stage != Sweep::Stage::Done) {
    return sweep.stage <= Sweep::Stage::Checking ? "Checking each launch…" : "Timing each launch…";
  }
  const auto correct = std::ranges::count_if(sweep.points, &SweepPoint::isCorrect);
  std::string text = fmt::format("{} of {} {} no mistake{}.", correct, sweep.points.size(),
                                 correct == 1 ? "has" : "have", protocol::withSizesText(sweep.checkedSizes));
  const SweepPoint& fastest = *std::ranges::min_element(
      sweep.points, {}, [](const SweepPoint& point) { return point.timing ? point.timing->median : INFINITY; });
  if (fastest.timing) text += fmt::format(" Fastest: {}.", fastest.label());
  return sweep.request.target.empty() ? text : text + " Click one to load it.";
}

void drawSweepLists(Frame& frame, Rect row) {
  Explorer& explorer = frame.session.explorer;
  const std::string blocks = explorer.blocks();
  const auto list = [&](const std::string& name, float width, const std::string& text, std::string_view hint) {
    frame.canvas.text(row.takeLeft(54, kControlGap), name,
                      {Face::Plain, kSecondaryText, frame.canvas.theme.faint, Align::Right});
    return frame.fields.field(frame.canvas, row.takeLeft(width), "swept " + name, text, {hint});
  };
  if (const auto typed = list("blocks", (row.width - 120) * 0.64F, blocks, "as it is"))
    explorer.options.blocks = trim(*typed);
  if (const auto typed = list("grids", row.width - 60, explorer.options.grids, "as it is")) {
    explorer.options.blocks = blocks;
    explorer.options.grids = trim(*typed);
  }
}

void drawSweep(Frame& frame, const std::shared_ptr<const Sweep>& sweep, const lesson::Ladder* ladder, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  room.takeTop(kControlGap);
  if (const std::string& error = frame.session.explorer.sweepError(); !error.empty()) {
    return canvas.paragraph(room, capitalised(error), {Face::Plain, kDetailText, theme.bad});
  }
  if (sweep == nullptr) return canvas.notice(room, "Checking each launch…");

  canvas.paragraph(room, conclusionOf(*sweep), {Face::Bold, kSubtitleText, theme.text}, kControlGap);
  Rect foot = room.takeBottom(44, kLineGap);
  canvas.paragraph(foot, methodOf(*sweep, ladder), {Face::Plain, kNoteText, theme.faint});
  const std::vector<Plot> plots = plotsOf(*sweep, ladder, theme);
  const std::vector<Rect> heads = sweepCells(room.takeTop(22), plots.size());
  for (size_t i = ladder != nullptr ? 2 : 0; i < heads.size(); ++i) {
    constexpr std::array kFixed{"block", "grid", "result"};
    canvas.text(heads[i], i < 3 ? kFixed.at(i) : plots[i - 3].title,
                {Face::Bold, kSecondaryText, theme.soft, i < 2 ? Align::Right : Align::Left}, kShrunkText);
    if (i >= 3) canvas.explain(heads[i], [&] { return plots[i - 3].help; });
  }
  canvas.scrolling(room.inset(-16, 0), "sweep", [&](Rect& rest) {
    canvas.rows(rest, sweep->points.size(), std::clamp((room.height - 26) / real(sweep->points.size()), 28.0F, 56.0F),
                [&](size_t index, Rect row) {
                  drawPoint(frame, *sweep, plots, index, {room.x, row.y, room.width, row.height});
                });
  });
}

/// Runs the kernel with other block and grid sizes, and shows a row of plots for each.
class SweepView final : public View {
 public:
  SweepView()
      : View({.kind = ViewKind::Configurations,
              .title = "Sweep",
              .hint = "Try other block and grid sizes (5)",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .digit = '5',
              .wide = true,
              .presentsCaption = true}) {}

  void draw(Frame& frame, const ViewRoom& room) override;
};

void SweepView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  if (!frame.walk.recording()->sweep.empty()) return drawSweep(frame, session.explorer.sweep(), nullptr, body);
  if (session.target.isRecording() || session.runs.isProgram()) {
    canvas.paragraph(body,
                     session.target.isRecording()
                         ? "A recording cannot be run again. `warpwalk record --blocks` puts other launches into one."
                         : "A whole program makes its own launches. To try others, open one of its "
                           "kernels by itself with --kernel, or paste it.",
                     {Face::Plain, kSecondaryText, canvas.theme.soft}, 0);
  } else if (room.controls.width > 0) {
    drawSweepLists(frame, room.controls);
  }
  drawSweep(frame, session.explorer.sweep(), nullptr, body);
}

/// Shows the same table for the variants that a lesson's ladder lists.
class LadderView final : public View {
 public:
  LadderView()
      : View({.kind = ViewKind::Ladder,
              .title = "Ladder",
              .hint = "The lesson's variants, with their counts and times",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .presentsCaption = true}) {}

  void draw(Frame& frame, const ViewRoom& room) override {
    // The ladder is copied, since a click opens another variant.
    if (const auto ladder = frame.session.target.file().ladder)
      drawSweep(frame, frame.session.explorer.ladder(), &*ladder, room.body);
  }

  [[nodiscard]] bool isOffered(const Session& session) const override {
    return View::isOffered(session) && session.target.file().ladder;
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Session& session) const override {
    if (!session.target.file().ladder) fail("--view ladder is for a lesson with a ladder");
  }
};

}  // namespace

std::unique_ptr<View> makeSweepView() { return std::make_unique<SweepView>(); }
std::unique_ptr<View> makeLadderView() { return std::make_unique<LadderView>(); }

}  // namespace warpwalk::ui
