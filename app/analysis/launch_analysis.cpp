#include "analysis/launch_analysis.hpp"

#include <algorithm>

#include "analysis/ahead/log_digester.hpp"
#include "analysis/ahead/run_ahead.hpp"
#include "analysis/background_sink.hpp"
#include "analysis/observer_list.hpp"
#include "cpu/cpu_device.hpp"

namespace warpwalk::analysis {
namespace {

using Observers = std::vector<std::unique_ptr<Observer>>;

/// Whether a finding is an uninitialised read that happened only because it overtook the write that it races with.
bool followsFromRace(const Program& program, const Finding& finding, const std::vector<Finding>& findings) {
  if (finding.kind != FindingKind::UninitializedRead) return false;
  return std::ranges::any_of(findings, [&](const Finding& race) {
    if (race.kind != FindingKind::Race || !race.concerns(finding.array)) return false;
    return program.sites[race.site].kind == SiteKind::Store && std::ranges::count(race.lines, finding.lines[0]) != 0;
  });
}

/// Sorts findings for the report. Drops those that follow from a race, and advice on speed if there is an error.
std::vector<Finding> causesFirst(const Program& program, const std::vector<Finding>& findings) {
  const bool hasError = std::ranges::any_of(findings, &Finding::isError);
  std::vector<Finding> reported;
  std::ranges::remove_copy_if(findings, std::back_inserter(reported), [&](const Finding& each) {
    return followsFromRace(program, each, findings) || (hasError && each.isAboutCost());
  });
  std::ranges::stable_sort(reported, {}, [](const Finding& finding) {
    return std::tuple(!finding.comesFirst, reportRankOf(finding.kind), finding.site);
  });
  return reported;
}

/// Completes a run's limits with those of its card, and with the device that takes over from a GPU.
RunLimits limitsOnCard(const ObserverContext& context, Device& relief) {
  RunLimits limits = context.options.limits;
  limits.relief = &relief;
  if (const TargetCard& card = context.options.card; card.model) {
    limits.roomOnCard = [&card, &context](uint64_t wanted) { return residentBlocksOn(card, context.launch, wanted); };
    limits.multiprocessors = card.model->multiprocessors;
  }
  return limits;
}

/// Runs the launch, and returns when every observer and the witness log have consumed all its events.
RunEnd runObserved(Device& device, const ObserverContext& context, const Observers& observers, WitnessLog& witnessLog) {
  // The counters share the device's core. The checks stay together on another, since `isSuspected` asks them all.
  std::vector<DigestSink*> sinks;
  std::vector<EventSink*> onDeviceThread;
  std::vector<EventSink*> inBackground;
  std::vector<EventSink*> keepers;
  for (const auto& observer : observers) {
    sinks.push_back(observer.get());
    (observer->runsOnDeviceThread() ? onDeviceThread : inBackground).push_back(observer.get());
    if (observer->keepsSuspects()) keepers.push_back(observer.get());
  }
  if (DigestSink* listener = context.options.listener) {
    sinks.push_back(listener);
    onDeviceThread.push_back(listener);
  }
  inBackground.push_back(&witnessLog);
  keepers.push_back(&witnessLog);

  const Pace pace = context.options.pace;
  EventFan checks(std::move(inBackground));
  BackgroundSink background(checks, pace.threads > 1);

  const auto findingsSoFar = [&] {
    background.finish();
    std::vector<Finding> findings;
    for (const auto& observer : observers) observer->report(findings);
    return causesFirst(context.launch.program, findings);
  };
  InterimReporter reporter(context.launch, findingsSoFar, context.options.onInterim);
  if (context.options.onInterim) {
    sinks.push_back(&reporter);
    onDeviceThread.push_back(&reporter);
  }

  EventFan counters(std::move(onDeviceThread));
  EventFan everyone({&counters, &checks});
  EventFan keepersFan(std::move(keepers));
  const Audience audience{std::move(sinks), everyone, keepersFan, background};
  RunAhead ahead(context, audience);
  LogDigester digester(context, audience);
  EventFan fan({&counters, &background, &ahead});

  cpu::CpuDevice relief;
  RunLimits limits = limitsOnCard(context, relief);
  if (pace.shortcuts != Pace::Shortcuts::Never) {
    limits.runAhead = std::bind_front(&RunAhead::run, &ahead);
    limits.takeLog = std::bind_front(&LogDigester::take, &digester);
  }
  const RunEnd end = device.run(context.launch, context.map, context.memory, limits, fan);
  background.finish();
  return end;
}

}  // namespace

std::vector<Finding> runChecked(Device& device, LaunchRecord& record, std::span<const Array> buffers,
                                MemoryImage& memory, const RunOptions& options) {
  return runChecked(device, record, MemoryMap(record.launch, buffers), memory, options);
}

std::vector<Finding> runChecked(Device& device, LaunchRecord& record, const MemoryMap& map, MemoryImage& memory,
                                const RunOptions& options) {
  const Launch& launch = record.launch;
  if (auto refusal = checkLaunchLimits(record, options.mostSharedBytes, options.card)) {
    record.refused = true;
    return {std::move(*refusal)};
  }
  requireFewEnoughThreads(launch, options.sizeLimits);

  Observers observers;
  const auto isSuspected = [&](uint32_t block) {
    return std::ranges::any_of(observers, [&](const auto& observer) { return observer->suspects(block); });
  };
  WitnessLog witnessLog(launch, map, isSuspected);
  const ObserverContext context{launch, map, memory, options, witnessLog, isSuspected};
  for (ObserverFactory* make : kObserverFactories) {
    if (auto observer = make(context)) observers.push_back(std::move(observer));
  }

  record.end = runObserved(device, context, observers, witnessLog);
  record.blockRuns = device.takeBlockRuns();
  record.stall = device.report().stall;
  record.relievedBlocks = device.report().relievedBlocks;

  std::vector<Finding> findings;
  if (auto note = noteOnSharedMemory(launch)) findings.push_back(std::move(*note));
  for (const auto& observer : observers) observer->finish(record, findings);
  return causesFirst(launch.program, findings);
}

}  // namespace warpwalk::analysis
