#pragma once

#include "trace/recording.hpp"

namespace warpwalk::analysis {

inline constexpr uint32_t kMostThreadsPerBlock = 1024;
inline constexpr uint32_t kMostSharedBytes = 48 * 1024;

/// The first of CUDA's limits that the launch breaks, if any.
std::optional<Finding> checkLaunchLimits(const LaunchRecord& record);

}  // namespace warpwalk::analysis
