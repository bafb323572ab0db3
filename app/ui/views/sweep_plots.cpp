#include "ui/views/sweep_plots.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::ui {

std::vector<Plot> plotsOf(const protocol::Sweep& sweep, const lesson::Ladder* ladder, const Theme& theme) {
  using protocol::SweepPoint;
  using Bar = std::optional<Plot::Bar>;
  std::vector<Plot> plots;
  const auto add = [&](Plot plot, const std::function<Bar(const SweepPoint&)>& barOf) {
    for (const SweepPoint& point : sweep.points) {
      if (const Bar& bar = plot.bars.emplace_back(barOf(point))) {
        plot.full = std::max({plot.full, bar->value, bar->high});
      }
    }
    if (plot.full > 0) plots.push_back(std::move(plot));
  };
  const auto share = [](double part) { return Plot::Bar{part, percentText(part)}; };
  const auto addCount = [&](const char* title, const char* help, const std::function<uint64_t(const Cost&)>& countOf) {
    add({title, fmt::format("{}\n{}", help, kAsWritten), theme.blocks[1]}, [&](const SweepPoint& point) {
      return point.ran ? Bar({static_cast<double>(countOf(point.cost)), grouped(countOf(point.cost))}) : Bar();
    });
  };
  if (ladder == nullptr) {
    add({"idle", "The threads that read and write no buffer", theme.blocks[3], 1}, [&](const SweepPoint& point) {
      return point.ran ? share(shareOf(point.idleThreads, point.threads())) : Bar();
    });
    add({"lanes", "Those of a warp's 32 that are active, on average", theme.blocks[3], kWarpSize},
        [&](const SweepPoint& point) {
          return point.ran ? Bar({point.cost.activeLanes(), fmt::format("{:.3g}", point.cost.activeLanes())}) : Bar();
        });
    addCount("sectors", "The pieces of 32 bytes that global memory moves", &Cost::sectors);
  }
  addCount("divergent", "The branches at which a warp's lanes go different ways", &Cost::divergentBranches);
  // One divergent branch in thousands must not fill its plot.
  for (const SweepPoint& point : sweep.points) {
    if (!plots.empty() && plots.back().title == "divergent") {
      plots.back().full = std::max(plots.back().full, static_cast<double>(point.cost.branches) / 4);
    }
  }
  addCount("wavefronts", "The turns that shared memory takes", &Cost::wavefronts);
  if (ladder == nullptr) {
    add({"occupancy", "The share of a multiprocessor's warps that can be resident. More is not always faster.",
         theme.blocks[0], 1},
        [&](const SweepPoint& point) {
          const auto threads = static_cast<uint32_t>(point.block.volume());
          return point.onCard ? share(replay::Occupancy(*point.onCard, threads, point.sharedBytes).share()) : Bar();
        });
  } else {
    addCount("barriers", "One for each warp that arrives at one", &Cost::barriers);
    addCount("warp steps", "The accesses, tests and statements of all the warps", &Cost::warpSteps);
    add({"on the " + ladder->card, "Measured for this lesson, with its code as it comes", theme.blocks[0]},
        [&](const SweepPoint& point) {
          const auto rung = std::ranges::find(ladder->rungs, point.variant, &lesson::Ladder::Rung::variant);
          return rung != ladder->rungs.end() && rung->milliseconds > 0
                     ? Bar({rung->milliseconds, durationText(rung->milliseconds)})
                     : Bar();
        });
  }
  if (sweep.gpu.empty()) return plots;
  add({ladder != nullptr ? "time here" : "time",
       "The optimised kernel's median after a warm-up. The line spans the quartiles.", theme.blocks[2], 1e-9},
      [](const SweepPoint& point) {
        const auto& timing = point.timing;
        return timing ? Bar({timing->median, durationText(timing->median), timing->low, timing->high}) : Bar();
      });
  add({"GB/s", "The bytes that it must read and write, each counted once, over that time", theme.blocks[2], 1e-9},
      [](const SweepPoint& point) {
        const auto& timing = point.timing;
        return timing ? Bar({timing->gigabytesPerSecond(), fmt::format("{:.4g}", timing->gigabytesPerSecond())})
                      : Bar();
      });
  return plots;
}

void paintBar(const Canvas& canvas, const Plot& plot, const Plot::Bar& bar, bool correct, Rect cell) {
  const auto xOf = [&](double value) { return cell.x + cell.width * static_cast<float>(value / plot.full); };
  canvas.fill(cell, canvas.theme.well, 3);
  // A wrong launch is often cheap, and must not look like the one to pick.
  if (bar.value > 0) {
    canvas.fill({cell.x, cell.y, xOf(bar.value) - cell.x, cell.height},
                mix(canvas.theme.well, correct ? plot.colour : canvas.theme.line, 0.5F), 3);
  }
  if (bar.high > 0) {
    canvas.line({xOf(bar.low) - 1, cell.bottom() - 3}, {xOf(bar.high) + 1, cell.bottom() - 3}, canvas.theme.text, 3);
  }
  canvas.text(cell.inset(6, 0), bar.text, {Face::Code, 17, correct ? canvas.theme.text : canvas.theme.faint}, 11);
}

}  // namespace warpwalk::ui
