#pragma once

#include "analysis/ahead/block_digest.hpp"
#include "analysis/ahead/pace.hpp"
#include "analysis/checks/launch_limits.hpp"
#include "analysis/checks/stack_plan.hpp"
#include "analysis/interim_reporter.hpp"
#include "base/platform.hpp"

namespace warpwalk::analysis {

/// How `runChecked` runs a launch, and what it checks and keeps.
struct RunOptions {
  RunLimits limits;
  uint64_t keptBytes = 0;          ///< The budget for the events that are kept for replay. With 0, none are kept.
  DigestSink* listener = nullptr;  ///< If not null, it gets every event or digest too.
  std::string wantedBlock;         ///< A block, such as "3" or "3,1", whose events are kept before any others.
  uint32_t mostSharedBytes = kMostSharedBytes;
  /// Whether to check for races, barrier divergence and spare threads. They mean nothing in a trial run or in a serial
  /// version.
  bool checksCooperation = true;
  bool countsTraffic = false;  ///< Whether to fill in LaunchRecord::traffic.
  /// The race check's budget for shadow memory. If `sizeLimits` allows more device memory, that counts instead.
  uint64_t shadowBytes = kInBrowser ? 512 * kMiB : 2 * kGiB;
  Limits sizeLimits;
  uint64_t earlierRepeats = 0;  ///< How often a program has made this call with the same grid and block before.
  TargetCard card;
  StackPlan stack;  ///< What the stack of a recursive kernel's Program was sized by.
  Pace pace = Pace::usual();
  /// If set, it is called a few times a second while the launch runs, on the caller's thread.
  std::function<void(const Interim&)> onInterim;
};

/// Runs one launch on `memory` under every check, fills in the rest of its record, and returns its findings, causes
/// first. A launch that CUDA would refuse is not run.
std::vector<Finding> runChecked(Device& device, LaunchRecord& record, std::span<const Array> buffers,
                                MemoryImage& memory, const RunOptions& options);
/// The same, for a caller that already has the launch's memory map.
std::vector<Finding> runChecked(Device& device, LaunchRecord& record, const MemoryMap& map, MemoryImage& memory,
                                const RunOptions& options);

}  // namespace warpwalk::analysis
