#include "ui/views/sweep_plots.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::ui {
namespace {

using protocol::SweepPoint;
using MaybeBar = std::optional<Plot::Bar>;

/// As a plot's `leastFull`, this keeps its column in place while no point has been timed yet.
constexpr double kAlwaysShown = 1e-9;

/// One column of the table, before it has any points.
struct PlotSpec {
  std::string title;
  std::string help;
  Colour colour = 0;
  std::function<MaybeBar(const SweepPoint&)> barOf;
  double leastFull = 0;         ///< The plot's scale is at least this. With 0, a plot of nothing but zeros is left out.
  double leastFullIfShown = 0;  ///< Widens the scale of a plot that is shown, without making it show.
};

Plot::Bar shareBar(double part) { return {part, percentText(part)}; }

PlotSpec countPlot(const Theme& theme, const char* title, const char* help,
                   const std::function<uint64_t(const Cost&)>& countOf) {
  const auto barOf = [countOf](const SweepPoint& point) -> MaybeBar {
    if (!point.ran) return std::nullopt;
    return Plot::Bar{static_cast<double>(countOf(point.cost)), grouped(countOf(point.cost))};
  };
  return {title, fmt::format("{}\n{}", help, kAsWritten), theme.blocks[1], barOf};
}

MaybeBar idleBar(const SweepPoint& point) {
  if (!point.ran) return std::nullopt;
  return shareBar(shareOf(point.idleThreads, point.threads()));
}

MaybeBar lanesBar(const SweepPoint& point) {
  if (!point.ran) return std::nullopt;
  return Plot::Bar{point.cost.activeLanes(), fmt::format("{:.3g}", point.cost.activeLanes())};
}

MaybeBar occupancyBar(const SweepPoint& point) {
  if (!point.onCard) return std::nullopt;
  const auto threads = static_cast<uint32_t>(point.block.volume());
  return shareBar(replay::Occupancy(*point.onCard, threads, point.sharedBytes).share());
}

MaybeBar estimateBar(const SweepPoint& point) {
  if (!point.estimate) return std::nullopt;
  return Plot::Bar{point.estimate->milliseconds, roughDurationText(point.estimate->milliseconds)};
}

MaybeBar trafficBar(const SweepPoint& point) {
  if (!point.estimate) return std::nullopt;
  const auto bytes = static_cast<double>(point.estimate->memoryBytes);
  return Plot::Bar{bytes, sizeText(bytes)};
}

MaybeBar timeBar(const SweepPoint& point) {
  if (!point.timing) return std::nullopt;
  return Plot::Bar{point.timing->median, durationText(point.timing->median), point.timing->low, point.timing->high};
}

MaybeBar bandwidthBar(const SweepPoint& point) {
  if (!point.timing) return std::nullopt;
  const double rate = point.timing->gigabytesPerSecond();
  return Plot::Bar{rate, fmt::format("{:.4g}", rate)};
}

MaybeBar storedTimeBar(const lesson::Ladder& ladder, const SweepPoint& point) {
  const auto rung = std::ranges::find(ladder.rungs, point.variant, &lesson::Ladder::Rung::variant);
  if (rung == ladder.rungs.end() || rung->milliseconds <= 0) return std::nullopt;
  return Plot::Bar{rung->milliseconds, durationText(rung->milliseconds)};
}

PlotSpec divergencePlot(const protocol::Sweep& sweep, const Theme& theme) {
  PlotSpec spec =
      countPlot(theme, "divergent", "The branches at which a warp's lanes go different ways", &Cost::divergentBranches);
  // One divergent branch in thousands must not fill its plot.
  for (const SweepPoint& point : sweep.points) {
    spec.leastFullIfShown = std::max(spec.leastFullIfShown, static_cast<double>(point.cost.branches) / 4);
  }
  return spec;
}

PlotSpec sectorPlot(const Theme& theme) {
  return countPlot(theme, "sectors", "The pieces of 32 bytes that global memory moves", &Cost::sectors);
}

PlotSpec wavefrontPlot(const Theme& theme) {
  return countPlot(theme, "wavefronts", "The turns that shared memory takes", &Cost::wavefronts);
}

std::vector<PlotSpec> launchPlots(const protocol::Sweep& sweep, const Theme& theme) {
  return {{"idle", "The threads that read and write no buffer", theme.blocks[3], idleBar, 1},
          {"lanes", "Those of a warp's 32 that are active, on average", theme.blocks[3], lanesBar, kWarpSize},
          sectorPlot(theme),
          divergencePlot(sweep, theme),
          wavefrontPlot(theme),
          {"occupancy", "The share of a multiprocessor's warps that can be resident. More is not always faster.",
           theme.blocks[0], occupancyBar, 1}};
}

/// Whether no point's bar is much longer than another's.
bool isLevel(const PlotSpec& spec, const protocol::Sweep& sweep) {
  constexpr double kNotableFactor = 1.4;
  std::vector<double> lengths;
  for (const SweepPoint& point : sweep.points) {
    if (const MaybeBar bar = spec.barOf(point)) lengths.push_back(bar->value);
  }
  return lengths.empty() || std::ranges::max(lengths) <= kNotableFactor * std::ranges::min(lengths);
}

std::vector<PlotSpec> ladderPlots(const protocol::Sweep& sweep, const lesson::Ladder& ladder, const Theme& theme) {
  std::vector<PlotSpec> specs{
      divergencePlot(sweep, theme),
      sectorPlot(theme),
      wavefrontPlot(theme),
      countPlot(theme, "barriers", "One for each warp that arrives at one", &Cost::barriers),
      countPlot(theme, "warp steps", "The accesses, tests and statements of all the warps", &Cost::warpSteps),
      {"traffic", "An estimate of the bytes to and from the card's memory, at the size that is timed", theme.blocks[3],
       trafficBar}};

  // A ladder is about what changes, so a figure that is much the same on all rungs gives its room to the others.
  std::erase_if(specs, [&](const PlotSpec& spec) { return isLevel(spec, sweep); });
  specs.push_back({"on the " + ladder.card, "Measured for this lesson, with its code as it comes", theme.blocks[0],
                   [&ladder](const SweepPoint& point) { return storedTimeBar(ladder, point); }});
  return specs;
}

}  // namespace

std::vector<Plot> plotsOf(const protocol::Sweep& sweep, const lesson::Ladder* ladder, const Theme& theme) {
  std::vector<PlotSpec> specs = ladder != nullptr ? ladderPlots(sweep, *ladder, theme) : launchPlots(sweep, theme);
  specs.push_back({"estimate", "The optimised kernel's time by a model, and not by measurement", theme.blocks[0],
                   estimateBar, kAlwaysShown});
  if (!sweep.gpu.empty()) {
    specs.push_back({ladder != nullptr ? "time here" : "time",
                     "The optimised kernel's median after a warm-up. The line spans the quartiles.", theme.blocks[2],
                     timeBar, kAlwaysShown});
    specs.push_back({"GB/s", "The bytes that it must read and write, each counted once, over that time",
                     theme.blocks[2], bandwidthBar, kAlwaysShown});
  }

  std::vector<Plot> plots;
  for (const PlotSpec& spec : specs) {
    Plot plot{spec.title, spec.help, spec.colour, spec.leastFull};
    for (const SweepPoint& point : sweep.points) {
      const MaybeBar& bar = plot.bars.emplace_back(spec.barOf(point));
      if (bar) plot.full = std::max({plot.full, bar->value, bar->high});
    }
    if (plot.full <= 0) continue;
    plot.full = std::max(plot.full, spec.leastFullIfShown);
    plots.push_back(std::move(plot));
  }
  return plots;
}

void paintBar(const Canvas& canvas, const Plot& plot, const Plot::Bar& bar, bool correct, Rect cell) {
  const auto xOf = [&](double value) { return cell.x + cell.width * static_cast<float>(value / plot.full); };
  canvas.fill(cell, canvas.theme.well, kChipRadius);
  // A wrong launch is often cheap, and must not look like the one to pick.
  if (bar.value > 0) {
    canvas.fill({cell.x, cell.y, xOf(bar.value) - cell.x, cell.height},
                mix(canvas.theme.well, correct ? plot.colour : canvas.theme.line, 0.5F), kChipRadius);
  }
  if (bar.high > 0) {
    canvas.line({xOf(bar.low) - 1, cell.bottom() - 3}, {xOf(bar.high) + 1, cell.bottom() - 3}, canvas.theme.text, 3);
  }
  canvas.text(cell.inset(6, 0), bar.text,
              {Face::Code, kSecondaryText, correct ? canvas.theme.text : canvas.theme.faint}, kShrunkDigits);
}

}  // namespace warpwalk::ui
