#pragma once

#include "trace/device/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

inline constexpr uint32_t kMostThreadsPerBlock = 1024;
/// The shared memory that a block may have, unless the program opts in to more.
inline constexpr uint32_t kMostSharedBytes = 48 * 1024;

/// Returns a finding for the first of CUDA's limits that the launch breaks, if it breaks any.
std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes = kMostSharedBytes);

/// Throws an Error for a launch that CUDA would accept, but that is beyond warpwalk's own limit.
void requireFewEnoughThreads(const Launch& launch, const Limits& limits);

}  // namespace warpwalk::analysis
