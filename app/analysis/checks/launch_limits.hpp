#pragma once

#include "trace/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

inline constexpr uint32_t kMostThreadsPerBlock = 1024;
inline constexpr uint32_t kMostSharedBytes = 48 * 1024;

/// The first of CUDA's limits that the launch breaks, if any. A program may have raised the one on shared memory.
std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes = kMostSharedBytes);

/// Throws an Error for a launch that CUDA would take, but that is beyond warpwalk's own limit.
void requireFewEnoughThreads(const Launch& launch, const Limits& limits);

}  // namespace warpwalk::analysis
