#include "cli/cost_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/say.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::cli {
namespace {

void printCostTotals(const LaunchRecord& record) {
  const Cost& total = record.cost;
  say("  global loads: {} in {}; stores: {} in {}\n", counted(total.globalLoadSectors, "sector"),
      counted(total.globalLoadRequests, "request"), counted(total.globalStoreSectors, "sector"),
      counted(total.globalStoreRequests, "request"));
  if (!record.launch.program.sharedArrays.empty()) {
    say("  shared loads: {}; stores: {}\n", counted(total.sharedLoadWavefronts, "wavefront"),
        counted(total.sharedStoreWavefronts, "wavefront"));
  }
  say("  branches: {}, of which {} divergent\n", grouped(total.branches), grouped(total.divergentBranches));
}

/// Prints a table of the lines that touch memory or diverge, if there are any.
void printLineCosts(const LaunchRecord& record) {
  const auto isWorthRow = [](const Cost& cost) { return cost.requests() != 0 || cost.divergentBranches != 0; };
  if (std::ranges::none_of(record.lineCosts, isWorthRow, &LineCost::cost)) return;

  constexpr std::string_view kRow = "  {:>6} {:>12} {:>12} {:>12} {:>19} {:>13}{}\n";
  const auto count = [](uint64_t number) { return number == 0 ? "-" : grouped(number); };
  const Program& program = record.launch.program;
  say(kRow, "line", "requests", "sectors", "wavefronts", "divergent branches", "active lanes", "");
  for (const auto& [line, cost] : record.lineCosts) {
    if (!isWorthRow(cost)) continue;
    const std::string branches =
        cost.branches == 0 ? "-" : fmt::format("{} of {}", grouped(cost.divergentBranches), grouped(cost.branches));
    const std::string otherFile = line.file == program.line.file ? "" : "  in " + program.files[line.file];
    say(kRow, line.line, count(cost.requests()), count(cost.sectors()), count(cost.wavefronts()), branches,
        fmt::format("{:.3g}", cost.activeLanes()), otherFile);
  }
}

}  // namespace

Json toJson(const Cost& cost) {
  return {{"global_load_requests", cost.globalLoadRequests},
          {"global_load_sectors", cost.globalLoadSectors},
          {"global_store_requests", cost.globalStoreRequests},
          {"global_store_sectors", cost.globalStoreSectors},
          {"shared_load_wavefronts", cost.sharedLoadWavefronts},
          {"shared_store_wavefronts", cost.sharedStoreWavefronts},
          {"branches", cost.branches},
          {"divergent_branches", cost.divergentBranches}};
}

Json linesJson(const LaunchRecord& record) {
  Json lines = Json::array();
  for (const auto& [line, cost] : record.lineCosts) {
    lines.push_back({{"file", record.launch.program.files[line.file]},
                     {"line", line.line},
                     {"requests", cost.requests()},
                     {"sectors", cost.sectors()},
                     {"used_bytes", cost.usedBytes},
                     {"wavefronts", cost.wavefronts()},
                     {"active_lanes", cost.activeLanes()},
                     {"cost", toJson(cost)}});
  }
  return lines;
}

Json occupancyJson(const KernelOnCard& kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes) {
  const replay::Occupancy occupancy(kernel, static_cast<uint32_t>(block.volume()), sharedBytes);
  return {{"card", kernel.card.name},
          {"registers", kernel.resources.registers},
          {"static_shared_bytes", kernel.resources.sharedBytes},
          {"blocks_per_multiprocessor", occupancy.blocks},
          {"warps_per_multiprocessor", occupancy.warps},
          {"fraction", occupancy.share()},
          {"limited_by", occupancy.limiters()},
          {"waves", occupancy.wavesOf(grid.volume())}};
}

Json configurationJson(const LaunchRecord& record) {
  const Launch& launch = record.launch;
  Json json{{"kernel", launch.program.name},
            {"grid", toJson(launch.grid)},
            {"block", toJson(launch.block)},
            {"shared_bytes", launch.sharedBytes}};
  if (record.onCard) json["occupancy"] = occupancyJson(*record.onCard, launch.grid, launch.block, launch.sharedBytes);
  return json;
}

void printCost(const LaunchRecord& record) {
  printCostTotals(record);
  printLineCosts(record);
}

void printOccupancy(const LaunchRecord& record) {
  if (!record.onCard) return;

  const Launch& launch = record.launch;
  say("  occupancy on the {}, with {} for each thread: {}\n", record.onCard->card.name,
      counted(record.onCard->resources.registers, "register"),
      replay::Occupancy(*record.onCard, launch.threadsPerBlock(), launch.sharedBytes).text());
}

}  // namespace warpwalk::cli
