#include <fmt/format.h>

#include "replay/occupancy.hpp"
#include "trace/text.hpp"
#include "ui/cost_gutter.hpp"
#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

using engine::Sweep;
using engine::SweepPoint;

/// One of the plots: a bar for each point that has a value.
struct Plot {
  struct Bar {
    double value = 0;
    std::string text;
    double low = 0;  ///< The spread, if it was measured.
    double high = 0;
  };

  std::string title;
  std::string help;
  Colour colour = 0;
  double full = 0;  ///< The value that fills its width.
  std::vector<std::optional<Bar>> bars;
};

std::vector<Plot> plotsOf(const Sweep& sweep, const Theme& theme) {
  using Bar = std::optional<Plot::Bar>;
  std::vector<Plot> plots;
  const auto add = [&](Plot plot, const std::function<Bar(const SweepPoint&)>& barOf) {
    for (const SweepPoint& point : sweep.points) {
      if (const Bar& bar = plot.bars.emplace_back(barOf(point)))
        plot.full = std::max({plot.full, bar->value, bar->high});
    }
    if (plot.full > 0) plots.push_back(std::move(plot));
  };
  const auto share = [](double part) { return Plot::Bar{part, percentText(part)}; };
  const auto addCount = [&](const char* title, const char* help, const std::function<uint64_t(const Cost&)>& countOf) {
    add({title, fmt::format("{}\n{}", help, kAsWritten), theme.blocks[1]}, [&](const SweepPoint& point) {
      return point.ran ? Bar({static_cast<double>(countOf(point.cost)), grouped(countOf(point.cost))}) : Bar();
    });
  };
  add({"idle threads", "The threads that read and write no buffer", theme.blocks[3], 1},
      [&](const SweepPoint& point) { return point.ran ? share(shareOf(point.idleThreads, point.threads())) : Bar(); });
  addCount("sectors", "The pieces of 32 bytes that global memory moves", &Cost::sectors);
  addCount("wavefronts", "The turns that shared memory takes", &Cost::wavefronts);
  addCount("divergent", "The branches at which a warp's lanes go different ways", &Cost::divergentBranches);
  add({"occupancy", "The share of a multiprocessor's warps that can be resident. More is not always faster.",
       theme.blocks[0], 1},
      [&](const SweepPoint& point) {
        return point.onCard ? share(replay::Occupancy(*point.onCard, static_cast<uint32_t>(point.block.volume()),
                                                      point.sharedBytes)
                                        .share())
                            : Bar();
      });
  if (sweep.gpu.empty()) return plots;
  add({"time", "The optimised kernel's median after a warm-up. The line spans the quartiles.", theme.blocks[2], 1e-9},
      [](const SweepPoint& point) {
        return point.timing ? Bar({point.timing->median, durationText(point.timing->median), point.timing->low,
                                   point.timing->high})
                            : Bar();
      });
  add({"GB/s", "The bytes that it must read and write, each counted once, over that time", theme.blocks[2], 1e-9},
      [](const SweepPoint& point) {
        return point.timing ? Bar({point.timing->gigabytesPerSecond(),
                                   fmt::format("{:.4g}", point.timing->gigabytesPerSecond())})
                            : Bar();
      });
  return plots;
}

/// The block, the grid, the result, and then one for each plot.
std::vector<Rect> sweepCells(Rect row, size_t plots) {
  std::vector<Rect> cells{row.takeLeft(80, 8), row.takeLeft(80, 14), row.takeLeft(140, 8)};
  const float width = row.width / real(plots);
  while (cells.size() < 3 + plots) cells.push_back(row.takeLeft(width - 12, 12));
  return cells;
}

void paintBar(const Canvas& canvas, const Plot& plot, const Plot::Bar& bar, bool correct, Rect cell) {
  const auto xOf = [&](double value) { return cell.x + cell.width * static_cast<float>(value / plot.full); };
  Canvas::fill(cell, canvas.theme.well, 3);
  // A wrong launch is often cheap, and must not look like the one to pick.
  if (bar.value > 0)
    Canvas::fill({cell.x, cell.y, xOf(bar.value) - cell.x, cell.height},
                 mix(canvas.theme.well, correct ? plot.colour : canvas.theme.line, 0.5F), 3);
  if (bar.high > 0)
    Canvas::line({xOf(bar.low) - 1, cell.bottom() - 3}, {xOf(bar.high) + 1, cell.bottom() - 3}, canvas.theme.text, 3);
  canvas.text(cell.inset(6, 0), bar.text, {Face::Code, 17, correct ? canvas.theme.text : canvas.theme.faint}, 11);
}

std::string describePoint(const SweepPoint& point) {
  std::string text = capitalised(point.label()) + ": ";
  if (!point.isCorrect()) return text + point.problem;
  text += fmt::format("{} of {} idle, {}.", grouped(point.idleThreads), counted(point.threads(), "thread"),
                      costText(point.cost));
  if (point.timing)
    text += fmt::format(" Timed {} times, with a grid of {}.", point.timing->runs, extentText(point.timing->grid));
  return point.whyUntimed.empty() ? text : fmt::format("{} Not timed, since {}", text, point.whyUntimed);
}

void drawPoint(Frame& frame, const Sweep& sweep, const std::vector<Plot>& plots, size_t index, Rect row) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const SweepPoint& point = sweep.points[index];
  const Launch& shown = frame.walk.replay()->launch();
  const bool pending = point.verdict == SweepPoint::Verdict::Pending;
  const bool launched = !pending && point.verdict != SweepPoint::Verdict::CouldNotRun;
  if (canvas.link(row, point.label(), launched && point.block == shown.block && point.grid == shown.grid))
    frame.session.loadPoint(sweep, point);
  if (!pending) canvas.explain(row, [&] { return describePoint(point) + "\nClick to load this launch."; });
  const std::vector<Rect> cells = sweepCells(row.inset(0, std::max(3.0F, row.height / 2 - 17)), plots.size());
  const auto shape = [&](Dim3 extent, const std::string& asked) {
    return launched ? replaced(extentText(extent), " ", "") : replaced(asked, ",", "x");
  };
  canvas.text(cells[0], shape(point.block, point.blockText), {Face::BoldCode, 19, theme.text, Align::Right}, 11);
  canvas.text(cells[1], shape(point.grid, point.gridText), {Face::Code, 18, theme.soft, Align::Right}, 11);
  canvas.text(cells[2], pending ? "waiting" : point.verdictText(),
              {Face::Bold, 18,
               pending             ? theme.faint
               : point.isCorrect() ? theme.good
                                   : theme.bad},
              12);
  for (size_t i = 0; i < plots.size(); ++i) {
    if (const auto& bar = plots[i].bars[index]) paintBar(canvas, plots[i], *bar, point.isCorrect(), cells[3 + i]);
  }
}

std::string methodOf(const Sweep& sweep) {
  std::string text = fmt::format("Checked and counted on the {}{}. {}", sweep.gpu.empty() ? "CPU" : "GPU",
                                 engine::withSizesText(sweep.checkedSizes), kAsWritten);
  const auto carded =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.onCard.has_value(); });
  if (carded != sweep.points.end()) text += fmt::format(" Occupancy is for the {}.", carded->onCard->card.name);
  if (sweep.gpu.empty()) return text + " Nothing is timed, since no GPU ran it.";
  return sweep.stage < Sweep::Stage::Timing
             ? text
             : fmt::format("{} Timed on the {}{}.", text, sweep.gpu, engine::withSizesText(sweep.allTimedSizes()));
}

std::string conclusionOf(const Sweep& sweep) {
  if (sweep.stage != Sweep::Stage::Done)
    return sweep.stage <= Sweep::Stage::Checking ? "Checking each launch…" : "Timing each launch…";
  const auto correct = std::ranges::count_if(sweep.points, &SweepPoint::isCorrect);
  std::string text = fmt::format("{} of {} {} no mistake{}.", correct, sweep.points.size(),
                                 correct == 1 ? "has" : "have", engine::withSizesText(sweep.checkedSizes));
  const SweepPoint& fastest = *std::ranges::min_element(
      sweep.points, {}, [](const SweepPoint& point) { return point.timing ? point.timing->median : INFINITY; });
  if (fastest.timing) text += fmt::format(" The fastest here has {}.", fastest.label());
  return text + " Click one to load it.";
}

void drawSweepLists(Frame& frame, Rect row) {
  Explorer& explorer = frame.session.explorer;
  const std::string blocks = explorer.blocksFor(frame.walk.replay()->launch());
  const auto list = [&](const std::string& name, float width, const std::string& text, std::string_view hint) {
    frame.canvas.text(row.takeLeft(54, 6), name, {Face::Plain, 17, frame.canvas.theme.faint, Align::Right});
    return frame.fields.field(frame.canvas, row.takeLeft(width), "swept " + name, text, {hint});
  };
  if (const auto typed = list("blocks", (row.width - 120) * 0.64F, blocks, "as it is")) explorer.blocks = trim(*typed);
  if (const auto typed = list("grids", row.width - 60, explorer.grids, "as it is"))
    std::tie(explorer.blocks, explorer.grids) = std::pair(blocks, trim(*typed));
}

}  // namespace

void drawSweepView(Frame& frame, Rect controls, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  Session& session = frame.session;
  if (session.isRecording())
    return canvas.notice(room, "A recording cannot be run again. Open its source to try other launches.");
  if (session.isProgram())
    return canvas.notice(room,
                         "A whole program makes its own launches. To sweep one of its kernels, open that kernel by "
                         "itself with --kernel, or paste it.");
  drawSweepLists(frame, controls);
  const std::shared_ptr<const Sweep> sweep = session.sweep();
  room.takeTop(6);
  if (const std::string& error = session.explorer.sweepError(); !error.empty())
    return canvas.paragraph(room, capitalised(error), {Face::Plain, 18, theme.bad});
  if (sweep == nullptr) return canvas.notice(room, "Checking each launch…");

  canvas.paragraph(room, conclusionOf(*sweep), {Face::Bold, 20, theme.text}, 6);
  Rect foot = room.takeBottom(44, 2);
  canvas.paragraph(foot, methodOf(*sweep), {Face::Plain, 16, theme.faint});
  const std::vector<Plot> plots = plotsOf(*sweep, theme);
  const std::vector<Rect> heads = sweepCells(room.takeTop(22), plots.size());
  for (size_t i = 0; i < heads.size(); ++i) {
    constexpr std::array kFixed{"block", "grid", "result"};
    canvas.text(heads[i], i < 3 ? kFixed.at(i) : plots[i - 3].title,
                {Face::Bold, 17, theme.soft, i < 2 ? Align::Right : Align::Left}, 12);
    if (i >= 3) canvas.explain(heads[i], [&] { return plots[i - 3].help; });
  }
  canvas.scrolling(room.inset(-16, 0), "sweep", [&](Rect& rest) {
    Canvas::rows(rest, sweep->points.size(), std::clamp((room.height - 26) / real(sweep->points.size()), 28.0F, 56.0F),
                 [&](size_t index, Rect row) {
                   drawPoint(frame, *sweep, plots, index, {room.x, row.y, room.width, row.height});
                 });
  });
}

}  // namespace warpwalk::ui
