#include "analysis/launch_analysis.hpp"

#include <algorithm>

#include "analysis/background_sink.hpp"
#include "analysis/checks/bad_accesses.hpp"
#include "analysis/checks/divergence.hpp"
#include "analysis/checks/initialisation.hpp"
#include "analysis/checks/progress.hpp"
#include "analysis/checks/spare_threads.hpp"
#include "analysis/cost.hpp"
#include "analysis/event_keeper.hpp"
#include "analysis/print_output.hpp"
#include "analysis/races/races.hpp"
#include "analysis/traffic.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {
namespace {

/// The search for races knows a thread by one word.
constexpr uint64_t kMostWarpsForRaces = uint64_t{1} << 24;

/// Whether a read found nothing only because it overtook the write that it races with.
bool followsFromRace(const Program& program, const Finding& finding, const std::vector<Finding>& findings) {
  return finding.kind == FindingKind::UninitializedRead && std::ranges::any_of(findings, [&](const Finding& race) {
           return race.kind == FindingKind::Race && race.concerns(finding.array) &&
                  program.sites[race.site].kind == SiteKind::Store &&
                  std::ranges::count(race.lines, finding.lines[0]) != 0;
         });
}

std::vector<Finding> causesFirst(const Program& program, const std::vector<Finding>& findings) {
  std::vector<Finding> causes;
  const bool mistaken = std::ranges::any_of(findings, &Finding::isError);
  std::ranges::remove_copy_if(findings, std::back_inserter(causes), [&](const Finding& each) {
    return followsFromRace(program, each, findings) || (mistaken && each.isAboutCost());
  });
  std::ranges::stable_sort(causes, {},
                           [](const Finding& finding) { return std::pair(reportRankOf(finding.kind), finding.site); });
  return causes;
}

}  // namespace

std::vector<Finding> runChecked(Device& device, LaunchRecord& record, std::span<const Array> buffers,
                                MemoryImage& memory, const RunOptions& options) {
  return runChecked(device, record, MemoryMap(record.launch, buffers), memory, options);
}

std::vector<Finding> runChecked(Device& device, LaunchRecord& record, const MemoryMap& map, MemoryImage& memory,
                                const RunOptions& options) {
  const Launch& launch = record.launch;
  if (auto refusal = checkLaunchLimits(record, options.mostSharedBytes)) {
    record.refused = true;
    return {std::move(*refusal)};
  }
  requireFewEnoughThreads(launch, options.sizeLimits);
  std::vector<Observer*> observers;
  const auto suspects = [&](uint32_t block) {
    return std::ranges::any_of(observers, [&](const Observer* observer) { return observer->suspects(block); });
  };
  WitnessLog witnessLog(launch, map, suspects);
  BadAccesses badAccesses(launch, map, witnessLog);
  Initialisation initialisation(launch, map, witnessLog, memory);
  Progress progress(launch, map, witnessLog);
  CostCounter cost(launch, map);
  PrintOutput output(launch, map);
  Races races(launch, map, std::max(options.shadowBytes, options.sizeLimits.memoryBytes.value_or(0)));
  Divergence divergence(launch, map);
  SpareThreads spareThreads(launch, map);
  TrafficCounter traffic(launch, map);
  const std::optional<Dim3> wanted = parsePoint(options.wantedBlock);
  EventKeeper keeper(launch, map, options.keptBytes,
                     wanted && launch.grid.contains(*wanted) ? launch.grid.indexOf(*wanted) : kNone, suspects);
  observers = {&badAccesses, &initialisation, &progress, &cost, &output};
  if (options.checksCooperation && launch.grid.volume() * launch.warpsPerBlock() <= kMostWarpsForRaces) {
    observers.push_back(&races);
  }
  if (options.checksCooperation) observers.insert(observers.end(), {&divergence, &spareThreads});
  if (options.countsTraffic) observers.push_back(&traffic);
  if (options.keptBytes > 0) observers.push_back(&keeper);

  // The counters share the device's core. The checks stay together, since `suspects` asks them all.
  std::vector<EventSink*> counters;
  std::vector<EventSink*> checks;
  for (Observer* observer : observers) (observer->onlyCounts() ? counters : checks).push_back(observer);
  checks.push_back(&witnessLog);
  EventFan checkFan(std::move(checks));
  BackgroundSink background(checkFan);
  counters.push_back(&background);
  if (options.listener != nullptr) counters.push_back(options.listener);
  EventFan fan(std::move(counters));
  record.end = device.run(launch, map, memory, options.limits, fan);
  background.finish();
  record.blockRuns = device.takeBlockRuns();

  std::vector<Finding> findings;
  for (Observer* observer : observers) observer->finish(record, findings);
  return causesFirst(launch.program, findings);
}

}  // namespace warpwalk::analysis
