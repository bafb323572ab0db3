#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/cost_report.hpp"
#include "cli/say.hpp"
#include "experiments/run_sweep.hpp"
#include "protocol/worker_backend.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::cli {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;
using Verdict = SweepPoint::Verdict;

Json sizesJson(const protocol::Sizes& sizes) {
  Json json = Json::object();
  for (const auto& [name, text] : sizes) {
    const auto number = Value::parse(Scalar::I64, text);
    json[name] = number ? toJson(number) : Json(text);
  }
  return json;
}

Json pointJson(const SweepPoint& point) {
  const bool launched = point.wasLaunched();
  Json json{
      {"block", launched ? toJson(point.block) : Json()},
      {"grid", launched ? toJson(point.grid) : Json()},
      {"shared_bytes", point.sharedBytes},
      {"correct", point.isCorrect()},
      {"result_checked", point.verdict == Verdict::Right},
      {"error", point.isCorrect()
                    ? Json()
                    : Json{{"kind", launched ? Json(point.problemKind) : Json()}, {"message", point.problem}}},
      {"threads", launched ? Json(point.threads()) : Json()},
      {"idle_threads", point.ran ? Json(point.idleThreads) : Json()},
      {"cost", point.ran ? toJson(point.cost) : Json()},
      {"occupancy", point.onCard ? occupancyJson(*point.onCard, point.grid, point.block, point.sharedBytes) : Json()},
      {"time", Json()}};
  if (const auto& timing = point.timing) {
    json["time"] = {{"median_ms", timing->median},
                    {"lower_quartile_ms", timing->low},
                    {"upper_quartile_ms", timing->high},
                    {"runs", timing->runs},
                    {"gigabytes_per_second", timing->gigabytesPerSecond()},
                    {"grid", toJson(timing->grid)}};
  }
  if (!point.variant.empty()) json["variant"] = point.variant;
  if (!point.whyUntimed.empty()) json["why_untimed"] = point.whyUntimed;
  return json;
}

Json sweepJson(const Sweep& sweep) {
  Json json{{"format", 1},
            {"device", nameOf(sweep.gpu.empty() ? DeviceKind::Cpu : DeviceKind::Gpu)},
            {"kernel", sweep.kernel},
            {"parameters", sizesJson(sweep.checkedSizes)}};
  if (!sweep.gpu.empty()) json.update({{"gpu", sweep.gpu}, {"timed_parameters", sizesJson(sweep.allTimedSizes())}});
  for (const SweepPoint& point : sweep.points) json["points"].push_back(pointJson(point));
  return json;
}

/// A spreadsheet would take a cell that begins with one of these for a formula.
std::string textCell(const std::string& text) {
  return fmt::format("\"{}{}\"", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", replaced(text, "\"", "\"\""));
}

void printCsv(const Sweep& sweep) {
  std::vector<std::string> columns{"/correct", "/error/kind", "/threads", "/idle_threads"};
  const Json costs = toJson(Cost{});
  for (const auto& count : costs.items()) columns.push_back("/cost/" + count.key());
  for (const char* key : {"registers", "blocks_per_multiprocessor", "fraction", "waves"}) {
    columns.push_back(fmt::format("/occupancy/{}", key));
  }
  for (const char* key : {"median_ms", "lower_quartile_ms", "upper_quartile_ms", "gigabytes_per_second"}) {
    columns.push_back(fmt::format("/time/{}", key));
  }
  const bool rungs = !sweep.points[0].variant.empty();
  say("{}block,grid", rungs ? "rung," : "");
  for (const std::string& column : columns) {
    say(",{}", column.ends_with("/kind")       ? "error"
               : column.ends_with("/fraction") ? "occupancy"
                                               : column.substr(column.rfind('/') + 1));
  }
  for (const SweepPoint& point : sweep.points) {
    say("\n{}{},{}", rungs ? textCell(point.title) + "," : "", point.shapeText(point.block, point.blockText),
        point.shapeText(point.grid, point.gridText));
    const Json cells = pointJson(point).flatten();
    for (const std::string& column : columns) {
      const Json cell = cells.value(column, Json());
      say(",{}", cell.is_null() ? "" : cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
  }
  say("\n");
}

void printTable(const Sweep& sweep) {
  say("{}, checked on the {}{}.\n", sweep.kernel, sweep.gpu.empty() ? "CPU" : "GPU",
      protocol::withSizesText(sweep.checkedSizes));
  const auto carded =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.onCard.has_value(); });
  if (carded != sweep.points.end()) say("Occupancy is for the {}.\n", carded->onCard->card.name);
  sweep.gpu.empty()
      ? say("Nothing is timed, since no GPU ran it.\n")
      : say("The optimised kernel is timed on the {}{}: the median, and half the span of the quartiles.\n", sweep.gpu,
            protocol::withSizesText(sweep.allTimedSizes()));
  constexpr std::string_view kRow = "{}{:>9} {:>9}  {:<18} {:>12} {:>11} {:>11} {:>10} {:>9}{}\n";
  say("\n");
  const auto rung = [&](const std::string& title) {
    return sweep.points[0].title.empty() ? "" : fmt::format("{:<22}", title);
  };
  say(kRow, rung("rung"), "block", "grid", "result", "idle threads", "sectors", "wavefronts", "divergent", "occupancy",
      sweep.gpu.empty() ? "" : fmt::format(" {:>18} {:>7}", "time", "GB/s"));
  for (const SweepPoint& point : sweep.points) {
    const auto count = [&](uint64_t number) { return point.ran ? grouped(number) : "-"; };
    const auto& timing = point.timing;
    say(kRow, rung(point.title), point.shapeText(point.block, point.blockText),
        point.shapeText(point.grid, point.gridText), point.verdictText(), count(point.idleThreads),
        count(point.cost.sectors()), count(point.cost.wavefronts()), count(point.cost.divergentBranches),
        point.onCard ? percentText(replay::Occupancy(*point.onCard, static_cast<uint32_t>(point.block.volume()),
                                                     point.sharedBytes)
                                       .share())
                     : "-",
        timing ? fmt::format(" {:>18} {:>7.4g}",
                             fmt::format("{} ± {}", durationText(timing->median),
                                         percentText((timing->high - timing->low) / 2 / timing->median)),
                             timing->gigabytesPerSecond())
               : "");
  }
  say("\n{}\n", kAsWritten);
  for (const SweepPoint& point : sweep.points) {
    if (point.isCorrect() && point.whyUntimed.empty()) continue;
    say("\n{}: {}\n", capitalised(point.label()),
        point.isCorrect() ? "not timed, since " + point.whyUntimed : point.problem);
  }
}

}  // namespace

int printSweep(Sweep sweep, TableFormat format) {
  protocol::WorkerBackend worker;
  sweep = experiments::runSweep(std::move(sweep), worker);
  format == TableFormat::Json  ? printJson(sweepJson(sweep))
  : format == TableFormat::Csv ? printCsv(sweep)
                               : printTable(sweep);
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(sweep.points, verdict, &SweepPoint::verdict) != 0;
  };
  return any(Verdict::CouldNotRun) ? kCouldNotRun : any(Verdict::Mistaken) ? kFoundMistake : 0;
}

}  // namespace warpwalk::cli
