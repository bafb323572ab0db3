#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/state/explorer.hpp"
#include "ui/views/card_choice.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/sweep_plots.hpp"
#include "ui/views/time/sweep_chart.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;

/// The cells of one row of the table.
struct SweepCells {
  Rect value;
  Rect block;
  Rect grid;
  Rect result;
  std::vector<Rect> plots;
};

/// The more plots there are, or the less room, the narrower the other columns get.
SweepCells sweepCells(Rect row, const Sweep& sweep, size_t plots) {
  const bool narrow = row.width < 760;
  const float shapeWidth = plots > 7 || narrow ? 60 : 80;
  SweepCells cells;
  if (!sweep.varied.empty()) cells.value = row.takeLeft(shapeWidth, kItemGap);
  cells.block = row.takeLeft(shapeWidth, kItemGap);
  cells.grid = row.takeLeft(shapeWidth, 14);
  cells.result = row.takeLeft(plots > 5 || narrow ? 100 : 140, kItemGap);

  const float plotWidth = row.width / real(plots);
  while (cells.plots.size() < plots) cells.plots.push_back(row.takeLeft(plotWidth - 6, kControlGap));
  return cells;
}

std::string describePoint(const Sweep& sweep, const SweepPoint& point) {
  std::string text = capitalised(sweep.labelOf(point)) + ": ";
  if (!point.isCorrect()) return text + point.problem;
  text += fmt::format("{} of {} idle, {}.", grouped(point.idleThreads), counted(point.threads(), "thread"),
                      costText(point.cost));
  if (point.timing) {
    text += fmt::format(" Timed {} times, with a grid of {}.", point.timing->runs, extentText(point.timing->grid));
  }
  if (point.estimate) text += fmt::format(" It is limited by {}.", wordsFor(point.estimate->bound).cause);
  if (!point.whyUnestimated.empty()) text += " No estimate, since " + point.whyUnestimated;
  return point.whyUntimed.empty() ? text : fmt::format("{} Not recommended, since {}", text, point.whyUntimed);
}

Colour colourOfVerdict(const Theme& theme, const SweepPoint& point) {
  if (point.verdict == SweepPoint::Verdict::Pending) return theme.faint;
  if (!point.isCorrect()) return theme.bad;
  return point.warned ? theme.warning : theme.good;
}

void paintPoint(const Canvas& canvas, const Sweep& sweep, const std::vector<Plot>& plots, size_t index, Rect row) {
  const SweepPoint& point = sweep.points[index];
  const Theme& theme = canvas.theme;
  const bool pending = point.verdict == SweepPoint::Verdict::Pending;
  if (!pending) canvas.tooltipOver(row, [&] { return describePoint(sweep, point); });

  // The title of a ladder's rung takes the place of the block and the grid.
  const SweepCells cells = sweepCells(row.inset(0, std::max(3.0F, row.height / 2 - 17)), sweep, plots.size());
  if (point.title.empty()) {
    canvas.text(cells.value, point.value, {Face::BoldCode, kBodyText, theme.text, Align::Right}, kShrunkDigits);
    canvas.text(cells.block, point.shapeText(point.block, point.blockText),
                {Face::BoldCode, kBodyText, theme.text, Align::Right}, kShrunkDigits);
    canvas.text(cells.grid, point.shapeText(point.grid, point.gridText),
                {Face::Code, kDetailText, theme.soft, Align::Right}, kShrunkDigits);
  } else {
    const Rect both{cells.block.x, cells.block.y, cells.grid.right() - cells.block.x, cells.block.height};
    canvas.text(both, point.title, {Face::Bold, kDetailText, theme.text}, kIndexText);
  }

  canvas.text(cells.result, pending ? "waiting" : point.verdictText(),
              {Face::Bold, kDetailText, colourOfVerdict(theme, point)}, kShrunkDigits);
  for (size_t i = 0; i < plots.size(); ++i) {
    if (const auto& bar = plots[i].bars[index]) paintBar(canvas, plots[i], *bar, point.isSound(), cells.plots[i]);
  }
}

void paintSweepHeadings(const Canvas& canvas, const Sweep& sweep, const std::vector<Plot>& plots, bool isLadder,
                        Rect row) {
  const SweepCells cells = sweepCells(row, sweep, plots.size());
  const auto heading = [&](Rect cell, std::string_view text, Align align) {
    canvas.text(cell, text, {Face::Bold, kSecondaryText, canvas.theme.soft, align}, kCrampedText);
  };

  if (!isLadder) {
    heading(cells.value, sweep.varied, Align::Right);
    heading(cells.block, "block", Align::Right);
    heading(cells.grid, "grid", Align::Right);
  }
  heading(cells.result, "result", Align::Left);
  for (size_t i = 0; i < plots.size(); ++i) {
    heading(cells.plots[i], plots[i].title, Align::Left);
    canvas.tooltipOver(cells.plots[i], [&] { return plots[i].help; });
  }
}

/// Returns the footnote that says where the table's numbers come from.
std::string methodOf(const Sweep& sweep, const lesson::Ladder* ladder) {
  std::string text(kAsWritten);
  if (ladder != nullptr) {
    text += fmt::format(" The {}'s times were measured{}.", ladder->card, protocol::withSizesText(ladder->timedSizes));
  }
  const auto estimated =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.estimate.has_value(); });
  if (estimated == sweep.points.end() && (sweep.gpu.empty() || !sweep.hasTimedSizes())) return text;

  std::vector<std::string> sources;
  if (estimated != sweep.points.end()) sources.push_back(estimated->estimate->label());
  if (!sweep.gpu.empty()) sources.push_back("measured on the " + sweep.gpu);
  return fmt::format("{} Times are of the optimised kernel{}, {}.", text,
                     protocol::withSizesText(sweep.allTimedSizes()), listed(sources));
}

std::string conclusionOf(const Sweep& sweep, const protocol::Advice& advice) {
  switch (sweep.stage) {
    case Sweep::Stage::Planning:
    case Sweep::Stage::Checking: return "Checking each launch…";
    case Sweep::Stage::Growing:
    case Sweep::Stage::Estimating: return "Estimating each launch's time…";
    case Sweep::Stage::Timing: return "Timing each launch…";
    case Sweep::Stage::Done: return advice.text();
  }
  return "";
}

std::string tallyOf(const Sweep& sweep) {
  if (sweep.stage != Sweep::Stage::Done) return "";
  const auto correct = std::ranges::count_if(sweep.points, &SweepPoint::isCorrect);
  return fmt::format("{} of {} {} no mistake{}.{}", correct, sweep.points.size(), correct == 1 ? "has" : "have",
                     protocol::withSizesText(sweep.checkedSizes),
                     sweep.request.target.empty() ? "" : " Click one to load it.");
}

/// The table that both views draw, with a row for each point of a sweep. A click on a row loads that point.
class SweepTable {
 public:
  SweepTable(const Target& target, Explorer& explorer) : target_(target), explorer_(explorer) {}

  /// `sweep` is null until its work has begun, and `ladder` is null unless the points are its rungs.
  void draw(Frame& frame, const std::shared_ptr<const Sweep>& sweep, const lesson::Ladder* ladder, Rect room) const;

 private:
  /// Whether the point is the launch, or the variant, that the window has open.
  [[nodiscard]] bool isOpen(const SweepPoint& point, const Launch& shown) const {
    if (point.variant.empty()) return point.wasLaunched() && point.block == shown.block && point.grid == shown.grid;
    const std::string variant = target_.request.variant.value_or("");
    return point.variant == (variant.empty() ? "default" : variant);
  }

  const Target& target_;
  Explorer& explorer_;
};

void SweepTable::draw(Frame& frame, const std::shared_ptr<const Sweep>& sweep, const lesson::Ladder* ladder,
                      Rect room) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  room.takeTop(kControlGap);
  if (const std::string& error = explorer_.sweepError(); !error.empty()) {
    return canvas.paragraph(room, capitalised(error), {Face::Plain, kDetailText, theme.bad});
  }
  if (sweep == nullptr) return canvas.notice(room, "Checking each launch…");

  const protocol::Advice advice(*sweep);
  canvas.paragraph(room, conclusionOf(*sweep, advice), {Face::Bold, kSubtitleText, theme.text}, 0);
  canvas.text(room.takeTop(22, kTightGap), tallyOf(*sweep), {Face::Plain, kSecondaryText, theme.soft}, kShrunkText);
  Rect foot = room.takeBottom(44, kLineGap);
  canvas.paragraph(foot, methodOf(*sweep, ladder), {Face::Plain, kNoteText, theme.faint});

  // The chart gets what a few rows of the table leave. With too little, the table's column of times must do.
  constexpr float kLowestRow = 28;
  const float forRows = 26 + kLowestRow * real(std::min<size_t>(sweep->points.size(), 6));
  const float chartHeight = std::min(room.height - forRows - kItemGap, 300.0F);
  if (const SweepChart chart(*sweep, advice); chart.isUseful() && chartHeight >= 120) {
    if (const auto clicked = chart.draw(canvas, room.takeTop(chartHeight, kItemGap))) {
      explorer_.loadPoint(*sweep, sweep->points[*clicked]);
    }
  }

  // In a narrow window the first counts give way, since the times matter most. A row's tooltip has them all.
  constexpr float kNarrowestPlot = 58;
  std::vector<Plot> plots = plotsOf(*sweep, ladder, theme);
  while (plots.size() > 1 && sweepCells(room, *sweep, plots.size()).plots[0].width < kNarrowestPlot) {
    plots.erase(plots.begin());
  }
  paintSweepHeadings(canvas, *sweep, plots, ladder != nullptr, room.takeTop(22));

  const auto drawRow = [&](size_t index, Rect scrolled) {
    const SweepPoint& point = sweep->points[index];
    const Rect row{room.x, scrolled.y, room.width, scrolled.height};
    if (canvas.link(row, sweep->labelOf(point), isOpen(point, frame.walk.replay()->launch())).clicked) {
      explorer_.loadPoint(*sweep, point);
    }
    paintPoint(canvas, *sweep, plots, index, row);
  };
  const float rowHeight = std::clamp((room.height - 26) / real(sweep->points.size()), kLowestRow, 56.0F);
  canvas.scrolling(room.inset(-16, 0), "sweep",
                   [&](Rect& rest) { canvas.rows(rest, sweep->points.size(), rowHeight, drawRow); });
}

/// Runs the kernel with other block and grid sizes, and shows a row of plots for each.
class SweepView final : public View {
 public:
  SweepView(const Target& target, const RunControl& runs, Explorer& explorer)
      : View({.kind = ViewKind::Configurations,
              .title = "Sweep",
              .hint = "Try other block and grid sizes (5)",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .digit = '5',
              .wide = true,
              .presentsCaption = true}),
        target_(target),
        runs_(runs),
        explorer_(explorer),
        table_(target, explorer) {}

  void draw(Frame& frame, const ViewRoom& room) override;

 private:
  /// Draws the fields in which the user lists the sizes and values to try.
  void drawSizeFields(Frame& frame, Rect row) const;

  const Target& target_;
  const RunControl& runs_;
  Explorer& explorer_;
  SweepTable table_;
};

void SweepView::drawSizeFields(Frame& frame, Rect row) const {
  const auto field = [&](const std::string& name, float width, const std::string& text, const char* ifEmpty) {
    frame.canvas.text(row.takeLeft(54, kControlGap), name,
                      {Face::Plain, kSecondaryText, frame.canvas.theme.faint, Align::Right});
    return frame.fields.field(frame.canvas, row.takeLeft(width), "swept " + name, text, {ifEmpty});
  };

  protocol::SweepLists lists = explorer_.sweptLists();
  const float width = row.width - 3 * 60;
  const auto take = [&](std::string& list, const std::optional<std::string>& typed) {
    if (!typed) return;
    list = trim(*typed);
    explorer_.options.swept = lists;
  };
  take(lists.blocks, field("blocks", width * 0.46F, lists.blocks, "as it is"));
  take(lists.grids, field("grids", width * 0.22F, lists.grids, "as it is"));
  take(lists.varied, field("vary", width * 0.32F, lists.varied, "NAME=8,16,32"));
}

void SweepView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;

  // Unless the recording brings a sweep of its own, offer to run one, or say why none can be run.
  if (frame.walk.recording()->sweep.empty()) {
    const TextStyle style{Face::Plain, kSecondaryText, canvas.theme.soft};
    if (target_.isRecording()) {
      canvas.paragraph(
          body, "A recording cannot be run again. `warpwalk record --blocks` puts other launches into one.", style, 0);
    } else if (runs_.isProgram()) {
      canvas.paragraph(body,
                       "A whole program makes its own launches. To try others, open one of its "
                       "kernels by itself with --kernel, or paste it.",
                       style, 0);
    } else if (room.controls.width > 0) {
      drawCardChoice(frame, explorer_, Rect(room.controls).takeRight(kCardChoiceWidth));
      drawSizeFields(frame, body.takeTop(28));
    }
  }

  table_.draw(frame, explorer_.sweep(), nullptr, body);
}

/// Shows the same table for the variants that a lesson's ladder lists.
class LadderView final : public View {
 public:
  LadderView(const Target& target, Explorer& explorer)
      : View({.kind = ViewKind::Ladder,
              .title = "Ladder",
              .hint = "The lesson's variants, with their counts and times",
              .tabRow = TabRow::Configurations,
              .panel = lesson::Panel::Configurations,
              .wide = true,
              .presentsCaption = true}),
        target_(target),
        explorer_(explorer),
        table_(target, explorer) {}

  void draw(Frame& frame, const ViewRoom& room) override {
    // The ladder is copied, since a click opens another variant.
    if (const auto ladder = target_.file().ladder) table_.draw(frame, explorer_.ladder(), &*ladder, room.body);
  }

  [[nodiscard]] bool isOffered(const Walk& walk) const override {
    return View::isOffered(walk) && target_.file().ladder;
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& /*walk*/) const override {
    if (!target_.file().ladder) fail("--view ladder is for a lesson with a ladder");
  }

 private:
  const Target& target_;
  Explorer& explorer_;
  SweepTable table_;
};

}  // namespace

std::unique_ptr<View> makeSweepView(const ViewParts& parts) {
  return std::make_unique<SweepView>(parts.target, parts.runs, parts.explorer);
}

std::unique_ptr<View> makeLadderView(const ViewParts& parts) {
  return std::make_unique<LadderView>(parts.target, parts.explorer);
}

}  // namespace warpwalk::ui
