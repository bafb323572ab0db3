#pragma once

#include "trace/recording.hpp"

namespace warpwalk::analysis {

inline constexpr uint32_t kMostThreadsPerBlock = 1024;
inline constexpr uint32_t kMostSharedBytes = 48 * 1024;

/// The first of CUDA's limits that the launch breaks, if any. A program may have raised the one on shared memory.
std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes = kMostSharedBytes);

}  // namespace warpwalk::analysis
