#pragma once

#include "estimate/block_meter.hpp"
#include "estimate/memory_traffic.hpp"
#include "estimate/optimised_kernel.hpp"

namespace warpwalk::estimate {

/// What a sample of blocks says about a whole launch.
struct Sample {
  BlockDemand mean;
  Moment longestLife;
  MemoryTraffic traffic;
  double longestQueueNs = 0;       ///< For atomics in global memory.
  std::vector<TimedStretch> warp;  ///< How the first warp of a block in the middle of the grid begins.
};

/// Runs blocks from all over the grid, for as long as that is quick. `residentBlocks` run together on a multiprocessor.
/// Throws an Error, worded to follow "since", if not even one of them ends.
Sample sampleLaunch(const OptimisedKernel& kernel, const LaunchState& state, const KernelOnCard& onCard,
                    const CardSpeeds& speeds, uint32_t residentBlocks);

}  // namespace warpwalk::estimate
