#include "analysis/first_block.hpp"

#include "cpu/block_sampler.hpp"
#include "cpu/cpu_device.hpp"

namespace warpwalk::analysis {
namespace {

/// With this many blocks, running one of them twice more adds little.
constexpr uint32_t kFewestBlocksForPreview = 64;
/// The interpreter needs a few tenths of a second for this many operations, if it finds no shortcut.
constexpr uint64_t kSlowLaunchOperations = 20'000'000;
/// A preview keeps at most this much of a block's events, so that it is quick to draw.
constexpr uint64_t kPreviewBytes = 4 * kMiB;
/// These make more events than that.
constexpr uint64_t kMostFirstBlockOperations = 500'000;

}  // namespace

bool isWorthPreview(const LaunchRecord& record, const MemoryMap& map, MemoryImage& memory, const RunOptions& options) {
  const Launch& launch = record.launch;
  const bool runsInOrder = options.limits.schedule.order == Schedule::Order::Forward && !launch.cooperative;
  if (!runsInOrder || options.keptBytes == 0 || launch.grid.volume() < kFewestBlocksForPreview) return false;
  if (checkLaunchLimits(record, options.mostSharedBytes, options.card)) return false;

  const uint64_t slowBlockOperations = divideRoundingUp(kSlowLaunchOperations, uint64_t{launch.blockCount()});
  cpu::BlockSampler sampler(launch, map, memory, options.limits.cancelled);
  EventFan nobody({});
  sampler.run(0, slowBlockOperations, nobody);
  return sampler.operations() >= slowBlockOperations;
}

std::vector<Finding> runFirstBlock(LaunchRecord& record, const MemoryMap& map, MemoryImage& memory,
                                   RunOptions options) {
  options.limits.mostBlocks = 1;
  options.keptBytes = std::min(options.keptBytes, kPreviewBytes);
  options.onInterim = nullptr;
  cpu::CpuDevice device([](uint64_t operations) { return operations > kMostFirstBlockOperations; });
  std::vector<Finding> findings = runChecked(device, record, map, memory, options);
  record.truncated = record.truncated || record.blocksChecked == 0;

  // Advice rests on counts over the whole launch.
  std::erase_if(findings, [](const Finding& finding) { return finding.severity() == Severity::Note; });
  return findings;
}

}  // namespace warpwalk::analysis
