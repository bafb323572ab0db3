#include "runtime/launch/previewer.hpp"

#include <utility>

#include "analysis/first_block.hpp"
#include "runtime/launch/launch_watch.hpp"

namespace warpwalk::runtime {
namespace {

constexpr std::chrono::milliseconds kWaitBeforePreview{700};

/// Returns a program's recording that has just this launch, and for each of its buffers an empty snapshot. The snapshot
/// of a buffer has the buffer's index, and serves for both before and after the launch.
Recording recordingOf(LaunchRecord record, const std::map<uint32_t, Array>& buffers) {
  HostedLaunch& hosted = *record.hosted;
  if (!buffers.empty()) hosted.buffers.resize(buffers.rbegin()->first + 1, {.hidden = true});
  for (const auto& [index, buffer] : buffers) hosted.buffers[index] = buffer;
  for (uint32_t index = 0; index < hosted.buffers.size(); ++index) hosted.before.push_back(index);
  hosted.after = hosted.before;

  ProgramRun run{.end = ProgramRun::End::Cancelled, .snapshots = std::vector<Contents>(hosted.buffers.size())};
  run.calls.push_back({.kind = HostCall::Kind::Launch,
                       .function = record.launch.program.name,
                       .place = hosted.place,
                       .text = hosted.text,
                       .launch = 0});
  Recording recording{.run = std::move(run)};
  recording.launches.push_back(std::move(record));
  return recording;
}

}  // namespace

void Previewer::beforeLaunch(const ComingLaunch& launch, const analysis::RunOptions& options) {
  if (isDone_ || firstLaunchAt_) return whileLaunchesRun();
  firstLaunchAt_ = std::chrono::steady_clock::now();
  if (!analysis::isWorthPreview(launch.record, launch.map, launch.memory, options)) return;
  isDone_ = true;

  LaunchRecord record{launch.record.launch};
  LaunchOutcome outcome;
  const std::set<uint32_t> noFootprints;
  LaunchWatch watch(record.launch, noFootprints, outcome);
  analysis::RunOptions watched = options;
  watched.listener = &watch;
  std::vector<Finding> findings = analysis::runFirstBlock(record, launch.map, launch.memory, watched);

  record.hosted = HostedLaunch{.place = launch.place, .text = launchText(record, launch.map), .kept = true};
  const std::map<uint32_t, Array> buffers = learnFromEvents(record, launch.reached);
  Recording preview = recordingOf(std::move(record), buffers);
  preview.findings = std::move(findings);

  // The buffers may be huge, so the preview only borrows them. One that the block wrote to is replaced by a fresh copy.
  std::vector<Contents>& snapshots = preview.program().snapshots;
  for (const auto& [index, before] : launch.before) {
    snapshots[index] = std::move(launch.memory[index]);
    if (!outcome.written.contains(index)) continue;
    preview.launches[0].hosted->after[index] = append(snapshots, std::exchange(snapshots[index], before->copy()));
  }
  settings_.onPreview(preview);
  for (const auto& [index, before] : launch.before) launch.memory[index] = std::move(snapshots[index]);
}

void Previewer::whileLaunchesRun() {
  if (isDone_ || journal_.launchCount() == 0 || !firstLaunchAt_) return;
  if (std::chrono::steady_clock::now() < *firstLaunchAt_ + kWaitBeforePreview) return;
  isDone_ = true;
  if (!journal_.launch(0).isKept()) return;

  const Snapshots& kept = journal_.snapshotsOf(0);
  Recording preview = recordingOf(journal_.launch(0), kept.buffers);
  if (settings_.onGpu) {
    preview.device = DeviceKind::Gpu;
    preview.deviceName = settings_.card->name;
  }
  const auto isOfFirstLaunch = [](const Finding& finding) { return finding.launch == 0 && finding.site != kNone; };
  std::ranges::copy_if(journal_.findings(), std::back_inserter(preview.findings), isOfFirstLaunch);
  std::ranges::stable_sort(preview.findings, {}, &Finding::severity);

  std::vector<Contents>& snapshots = preview.program().snapshots;
  for (const auto& [index, before] : kept.before) {
    snapshots[index] = before->copy();
    const std::shared_ptr<Contents>& after = kept.after.at(index);
    if (after != before) preview.launches[0].hosted->after[index] = append(snapshots, after->copy());
  }
  settings_.onPreview(preview);
}

}  // namespace warpwalk::runtime
