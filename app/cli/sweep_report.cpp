#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/cost_report.hpp"
#include "cli/estimate_report.hpp"
#include "cli/say.hpp"
#include "experiments/run_sweep.hpp"
#include "protocol/advice.hpp"
#include "protocol/worker_backend.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::cli {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;
using Verdict = SweepPoint::Verdict;

// The report as JSON.

/// A size or a value is a number, unless the user gave it as a formula.
Json numberJson(const std::string& text) {
  for (const Scalar type : {Scalar::I64, Scalar::F64}) {
    if (const auto number = Value::parse(type, text)) return toJson(number);
  }
  return text;
}

Json sizesJson(const protocol::Sizes& sizes) {
  Json json = Json::object();
  for (const auto& [name, text] : sizes) json[name] = numberJson(text);
  return json;
}

/// Why a point is not correct, or null if it is. One that could not run has a message, but no kind of finding.
Json errorJson(const SweepPoint& point) {
  if (point.isCorrect()) return nullptr;
  return {{"kind", point.wasLaunched() ? Json(point.problemKind) : Json()}, {"message", point.problem}};
}

/// What is not known of a point is null.
Json pointJson(const SweepPoint& point) {
  const bool launched = point.wasLaunched();
  Json json{
      {"block", launched ? toJson(point.block) : Json()},
      {"grid", launched ? toJson(point.grid) : Json()},
      {"shared_bytes", point.sharedBytes},
      {"correct", point.isCorrect()},
      {"result_checked", point.verdict == Verdict::Right},
      {"error", errorJson(point)},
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
  addEstimateJson(point.estimate, point.whyUnestimated, json);
  if (!point.value.empty()) json["value"] = numberJson(point.value);
  if (!point.variant.empty()) json["variant"] = point.variant;
  if (!point.whyUntimed.empty()) json["why_untimed"] = point.whyUntimed;
  return json;
}

Json sweepJson(const Sweep& sweep) {
  Json json{{"format", kJsonFormat},
            {"device", nameOf(sweep.gpu.empty() ? DeviceKind::Cpu : DeviceKind::Gpu)},
            {"kernel", sweep.kernel},
            {"parameters", sizesJson(sweep.checkedSizes)},
            {"estimated_parameters", sizesJson(sweep.allTimedSizes())}};
  if (!sweep.varied.empty()) json["varied"] = sweep.varied;
  if (!sweep.gpu.empty()) json.update({{"gpu", sweep.gpu}, {"timed_parameters", sizesJson(sweep.allTimedSizes())}});
  for (const SweepPoint& point : sweep.points) json["points"].push_back(pointJson(point));

  const protocol::Advice advice(sweep);
  json.update(
      {{"recommended", advice.recommended() ? Json(*advice.recommended()) : Json()}, {"advice", advice.text()}});
  return json;
}

// The report as CSV, which takes its cells from the JSON.

/// Quotes a text. A spreadsheet would take one that begins with a sign for a formula, so that gets an apostrophe first.
std::string textCell(const std::string& text) {
  const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
  return fmt::format("\"{}{}\"", looksLikeFormula ? "'" : "", replaced(text, "\"", "\"\""));
}

struct CsvColumn {
  std::string heading;
  std::string pointer;  ///< Where a point's JSON has the cell, as a JSON pointer.
};

/// The columns after those that name the point.
std::vector<CsvColumn> csvColumns() {
  std::vector<CsvColumn> columns{
      {"correct", "/correct"}, {"error", "/error/kind"}, {"threads", "/threads"}, {"idle_threads", "/idle_threads"}};
  const Json costs = toJson(Cost{});
  for (const auto& count : costs.items()) columns.push_back({count.key(), "/cost/" + count.key()});
  columns.insert(columns.end(), {{"registers", "/occupancy/registers"},
                                 {"blocks_per_multiprocessor", "/occupancy/blocks_per_multiprocessor"},
                                 {"occupancy", "/occupancy/fraction"},
                                 {"waves", "/occupancy/waves"},
                                 {"median_ms", "/time/median_ms"},
                                 {"lower_quartile_ms", "/time/lower_quartile_ms"},
                                 {"upper_quartile_ms", "/time/upper_quartile_ms"},
                                 {"gigabytes_per_second", "/time/gigabytes_per_second"},
                                 {"estimated_ms", "/estimate/milliseconds"},
                                 {"bound", "/estimate/bound"}});
  return columns;
}

std::string csvCellOf(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void printCsv(const Sweep& sweep) {
  const std::vector<CsvColumn> columns = csvColumns();
  const bool isLadder = !sweep.points[0].variant.empty();
  if (!sweep.varied.empty()) say("{},", sweep.varied);
  say("{}block,grid", isLadder ? "rung," : "");
  for (const CsvColumn& column : columns) say(",{}", column.heading);
  say("\n");

  for (const SweepPoint& point : sweep.points) {
    if (!sweep.varied.empty()) say("{},", numberJson(point.value).dump());
    if (isLadder) say("{},", textCell(point.title));
    say("{},{}", point.shapeText(point.block, point.blockText), point.shapeText(point.grid, point.gridText));
    const Json cells = pointJson(point).flatten();
    for (const CsvColumn& column : columns) say(",{}", csvCellOf(cells.value(column.pointer, Json())));
    say("\n");
  }
}

// The report as text.

/// Says what the points were checked and timed with.
void printConditions(const Sweep& sweep) {
  say("{}, checked on the {}{}.\n", sweep.kernel, sweep.gpu.empty() ? "CPU" : "GPU",
      protocol::withSizesText(sweep.checkedSizes));

  const auto withCard =
      std::ranges::find_if(sweep.points, [](const SweepPoint& point) { return point.onCard.has_value(); });
  if (withCard != sweep.points.end()) say("Occupancy is for the {}.\n", withCard->onCard->card.name);

  if (sweep.gpu.empty()) return;
  say("The optimised kernel is timed on the {}{}: the median, and half the span of the quartiles.\n", sweep.gpu,
      protocol::withSizesText(sweep.allTimedSizes()));
}

std::string occupancyCell(const SweepPoint& point) {
  if (!point.onCard) return "-";
  const replay::Occupancy occupancy(*point.onCard, static_cast<uint32_t>(point.block.volume()), point.sharedBytes);
  return percentText(occupancy.share());
}

/// The last two cells of a row, which a point that was not timed lacks.
std::string timeCells(const SweepPoint& point) {
  if (!point.timing) return "";
  const protocol::Timing& timing = *point.timing;
  const double spread = (timing.high - timing.low) / 2 / timing.median;
  const std::string time = fmt::format("{} ± {}", durationText(timing.median), percentText(spread));
  return fmt::format(" {:>18} {:>7.4g}", time, timing.gigabytesPerSecond());
}

/// The cell that names a point's rung or its value, if it has one. Without a point, it is the heading.
std::string leadingCell(const Sweep& sweep, const SweepPoint* point) {
  if (!sweep.points[0].title.empty()) return fmt::format("{:<22}", point != nullptr ? point->title : "rung");
  if (sweep.varied.empty()) return "";
  return fmt::format("{:>{}}", point != nullptr ? point->value : sweep.varied,
                     std::max<size_t>(sweep.varied.size(), 6));
}

void printRows(const Sweep& sweep) {
  constexpr std::string_view kRow = "{}{:>9} {:>9}  {:<18} {:>12} {:>11} {:>11} {:>10} {:>9}{}\n";
  say(kRow, leadingCell(sweep, nullptr), "block", "grid", "result", "idle threads", "sectors", "wavefronts",
      "divergent", "occupancy", sweep.gpu.empty() ? "" : fmt::format(" {:>18} {:>7}", "time", "GB/s"));
  for (const SweepPoint& point : sweep.points) {
    const auto count = [&](uint64_t number) { return point.ran ? grouped(number) : "-"; };
    say(kRow, leadingCell(sweep, &point), point.shapeText(point.block, point.blockText),
        point.shapeText(point.grid, point.gridText), point.verdictText(), count(point.idleThreads),
        count(point.cost.sectors()), count(point.cost.wavefronts()), count(point.cost.divergentBranches),
        occupancyCell(point), timeCells(point));
  }
}

/// Plots each point's estimated time as a bar.
void printEstimatePlot(const Sweep& sweep) {
  const Estimate* longest = nullptr;
  size_t labelWidth = 0;
  for (const SweepPoint& point : sweep.points) {
    labelWidth = std::max(labelWidth, sweep.labelOf(point).size());
    if (point.estimate && (longest == nullptr || point.estimate->milliseconds > longest->milliseconds)) {
      longest = &*point.estimate;
    }
  }
  if (longest == nullptr) return;

  say("\nTimes, {}{}:\n", longest->label(), protocol::withSizesText(sweep.allTimedSizes()));
  for (const SweepPoint& point : sweep.points) {
    if (!point.estimate) continue;
    const double milliseconds = point.estimate->milliseconds;
    const bool isWrong = !point.isSound();
    say("  {:<{}} {:>8} {:<24} {}\n", sweep.labelOf(point), labelWidth, roughDurationText(milliseconds),
        barText(milliseconds / longest->milliseconds), isWrong ? "goes wrong" : wordsFor(point.estimate->bound).label);
  }
}

void printTable(const Sweep& sweep) {
  printConditions(sweep);
  say("\n");
  printRows(sweep);
  say("\n{}\n", kAsWritten);
  printEstimatePlot(sweep);

  // What went wrong at a point is too long for its row.
  for (const SweepPoint& point : sweep.points) {
    const std::string label = capitalised(sweep.labelOf(point));
    if (!point.isCorrect()) {
      say("\n{}: {}\n", label, point.problem);
    } else if (!point.whyUntimed.empty()) {
      say("\n{}: {}, since {}\n", label, sweep.gpu.empty() ? "not recommended" : "not timed", point.whyUntimed);
    } else if (!point.whyUnestimated.empty()) {
      say("\n{}: no estimate, since {}\n", label, point.whyUnestimated);
    }
  }

  const protocol::Advice advice(sweep);
  const char* basis = advice.isMeasured() ? "By the measured times" : "By the estimates";
  say("\n{}\n", advice.recommended() ? fmt::format("{}: {}", basis, advice.text()) : advice.text());
}

}  // namespace

int printSweep(Sweep sweep, Format format) {
  protocol::WorkerBackend worker;
  sweep = experiments::runSweep(std::move(sweep), worker);
  switch (format) {
    case Format::Text: printTable(sweep); break;
    case Format::Json: printJson(sweepJson(sweep)); break;
    case Format::Csv: printCsv(sweep); break;
  }

  const auto anyPointIs = [&](Verdict verdict) {
    return std::ranges::count(sweep.points, verdict, &SweepPoint::verdict) != 0;
  };
  if (anyPointIs(Verdict::CouldNotRun)) return kCouldNotRun;
  return anyPointIs(Verdict::Mistaken) ? kFoundMistake : kSuccess;
}

}  // namespace warpwalk::cli
