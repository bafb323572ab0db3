#include "analysis/launch_analysis.hpp"

#include <algorithm>

#include "analysis/bad_accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/event_keeper.hpp"
#include "analysis/initialisation.hpp"
#include "analysis/print_output.hpp"
#include "analysis/progress.hpp"
#include "trace/error.hpp"
#include "trace/text.hpp"

namespace warpwalk::analysis {
namespace {

constexpr uint64_t kMostWarps = uint64_t{1} << 24;

}  // namespace

std::vector<Finding> runChecked(Device& device, LaunchRecord& record, std::span<const Array> buffers,
                                MemoryImage& memory, const RunOptions& options) {
  const Launch& launch = record.launch;
  if (auto refusal = checkLaunchLimits(record, options.mostSharedBytes)) {
    record.refused = true;
    return {std::move(*refusal)};
  }
  if (launch.grid.volume() > kMostWarps / launch.warpsPerBlock()) {
    fail("the launch has {} of {}, and warpwalk runs at most {} warps: use a smaller grid",
         counted(launch.grid.volume(), "block"), counted(launch.warpsPerBlock(), "warp"), grouped(kMostWarps));
  }
  const MemoryMap map(launch, buffers);
  BadAccesses badAccesses(launch, map);
  Initialisation initialisation(launch, map, memory);
  Progress progress(launch, map);
  CostCounter cost(launch, map);
  PrintOutput output(launch, map);
  const std::optional<Dim3> wanted = parsePoint(options.wantedBlock);
  EventKeeper keeper(launch, map, options.keptBytes,
                     wanted && launch.grid.contains(*wanted) ? launch.grid.indexOf(*wanted) : kNone);
  std::vector<Observer*> observers{&badAccesses, &initialisation, &progress, &cost, &output};
  if (options.keptBytes > 0) observers.push_back(&keeper);

  std::vector<EventSink*> sinks(observers.begin(), observers.end());
  if (options.listener != nullptr) sinks.push_back(options.listener);
  EventFan fan(std::move(sinks));
  record.end = device.run(launch, buffers, memory, options.limits, fan);

  std::vector<Finding> findings;
  for (Observer* observer : observers) observer->finish(record, findings);
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return std::pair(finding.kind, finding.site); });
  return findings;
}

}  // namespace warpwalk::analysis
