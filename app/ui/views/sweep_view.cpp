#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/state/explorer.hpp"
#include "ui/views/cost_gutter.hpp"
#include "ui/views/sweep_plots.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;

/// The cells of one row of the table.
struct SweepCells {
  Rect block;
  Rect grid;
  Rect result;
  std::vector<Rect> plots;
};

/// The more plots there are, or the less room, the narrower the other columns get.
SweepCells sweepCells(Rect row, size_t plots) {
  const bool narrow = row.width < 760;
  const float shapeWidth = plots > 7 || narrow ? 60 : 80;
  SweepCells cells;
  cells.block = row.takeLeft(shapeWidth, kItemGap);
  cells.grid = row.takeLeft(shapeWidth, 14);
  cells.result = row.takeLeft(plots > 5 || narrow ? 100 : 140, kItemGap);

  const float plotWidth = row.width / real(plots);
  while (cells.plots.size() < plots) cells.plots.push_back(row.takeLeft(plotWidth - 6, kControlGap));
  return cells;
}

std::string describePoint(const SweepPoint& point) {
  std::string text = capitalised(point.title) + ": ";
  if (!point.isCorrect()) return text + point.problem;
  text += fmt::format("{} of {} idle, {}.", grouped(point.idleThreads), counted(point.threads(), "thread"),
                      costText(point.cost));
  if (point.timing) {
    text += fmt::format(" Timed {} times, with a grid of {}.", point.timing->runs, extentText(point.timing->grid));
  }
  return point.whyUntimed.empty() ? text : fmt::format("{} Not timed, since {}", text, point.whyUntimed);
}

Colour colourOfVerdict(const Theme& theme, const SweepPoint& point) {
  if (point.verdict == SweepPoint::Verdict::Pending) return theme.faint;
  if (!point.isCorrect()) return theme.bad;
  return point.warned ? theme.warning : theme.good;
}

/// Paints the row of `point`, which is the sweep's point number `index`.
void paintPoint(const Canvas& canvas, const SweepPoint& point, const std::vector<Plot>& plots, size_t index, Rect row) {
  const Theme& theme = canvas.theme;
  const bool pending = point.verdict == SweepPoint::Verdict::Pending;
  if (!pending) canvas.tooltipOver(row, [&] { return describePoint(point); });

  // The title of a ladder's rung takes the place of the block and the grid.
  const SweepCells cells = sweepCells(row.inset(0, std::max(3.0F, row.height / 2 - 17)), plots.size());
  if (point.title.empty()) {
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
    if (const auto& bar = plots[i].bars[index]) paintBar(canvas, plots[i], *bar, point.isCorrect(), cells.plots[i]);
  }
}

void paintSweepHeadings(const Canvas& canvas, const std::vector<Plot>& plots, bool isLadder, Rect row) {
  const SweepCells cells = sweepCells(row, plots.size());
  const auto heading = [&](Rect cell, std::string_view text, Align align) {
    canvas.text(cell, text, {Face::Bold, kSecondaryText, canvas.theme.soft, align}, kCrampedText);
  };

  if (!isLadder) {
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
  const auto withCard =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.onCard.has_value(); });
  if (ladder != nullptr) {
    text += fmt::format(" The {}'s times are of the optimised kernels{}.", ladder->card,
                        protocol::withSizesText(ladder->timedSizes));
  } else if (withCard != sweep.points.end()) {
    text += fmt::format(" Occupancy is for the {}.", withCard->onCard->card.name);
  }

  if (sweep.gpu.empty()) return sweep.kernel.empty() ? text : text + " The CPU ran these, so nothing is timed here.";
  if (sweep.stage != Sweep::Stage::Timing && sweep.stage != Sweep::Stage::Done) return text;
  return fmt::format("{} Timed on the {}{}.", text, sweep.gpu, protocol::withSizesText(sweep.allTimedSizes()));
}

std::string conclusionOf(const Sweep& sweep) {
  switch (sweep.stage) {
    case Sweep::Stage::Planning:
    case Sweep::Stage::Checking: return "Checking each launch…";
    case Sweep::Stage::Estimating:
    case Sweep::Stage::Growing:
    case Sweep::Stage::Timing: return "Timing each launch…";
    case Sweep::Stage::Done: break;
  }

  const auto correct = std::ranges::count_if(sweep.points, &SweepPoint::isCorrect);
  std::string text = fmt::format("{} of {} {} no mistake{}.", correct, sweep.points.size(),
                                 correct == 1 ? "has" : "have", protocol::withSizesText(sweep.checkedSizes));
  const SweepPoint& fastest = *std::ranges::min_element(
      sweep.points, {}, [](const SweepPoint& point) { return point.timing ? point.timing->median : INFINITY; });
  if (fastest.timing) text += fmt::format(" Fastest: {}.", fastest.title);
  return sweep.request.target.empty() ? text : text + " Click one to load it.";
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

  canvas.paragraph(room, conclusionOf(*sweep), {Face::Bold, kSubtitleText, theme.text}, kControlGap);
  Rect foot = room.takeBottom(44, kLineGap);
  canvas.paragraph(foot, methodOf(*sweep, ladder), {Face::Plain, kNoteText, theme.faint});

  const std::vector<Plot> plots = plotsOf(*sweep, ladder, theme);
  paintSweepHeadings(canvas, plots, ladder != nullptr, room.takeTop(22));

  const auto drawRow = [&](size_t index, Rect scrolled) {
    const SweepPoint& point = sweep->points[index];
    const Rect row{room.x, scrolled.y, room.width, scrolled.height};
    if (canvas.link(row, point.title, isOpen(point, frame.walk.replay()->launch())).clicked) {
      explorer_.loadPoint(*sweep, point);
    }
    paintPoint(canvas, point, plots, index, row);
  };
  const float rowHeight = std::clamp((room.height - 26) / real(sweep->points.size()), 28.0F, 56.0F);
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
  /// Draws the fields in which the user lists the block and grid sizes to try.
  void drawSizeFields(Frame& frame, Rect row) const;

  const Target& target_;
  const RunControl& runs_;
  Explorer& explorer_;
  SweepTable table_;
};

void SweepView::drawSizeFields(Frame& frame, Rect row) const {
  const auto field = [&](const std::string& name, float width, const std::string& text) {
    frame.canvas.text(row.takeLeft(54, kControlGap), name,
                      {Face::Plain, kSecondaryText, frame.canvas.theme.faint, Align::Right});
    return frame.fields.field(frame.canvas, row.takeLeft(width), "swept " + name, text, {"as it is"});
  };

  const std::string blocks = explorer_.blocks();
  if (const auto typed = field("blocks", (row.width - 120) * 0.64F, blocks))
    explorer_.options.swept.blocks = trim(*typed);
  if (const auto typed = field("grids", row.width - 60, explorer_.options.swept.grids)) {
    explorer_.options.swept.blocks = blocks;
    explorer_.options.swept.grids = trim(*typed);
  }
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
      // In a narrow stage, the fields take a row of their own.
      drawSizeFields(frame, room.controls.width < 380 ? body.takeTop(28, kControlGap) : room.controls);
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
