#pragma once

#include "estimate/optimised_kernel.hpp"
#include "trace/device/card.hpp"
#include "trace/device/estimate.hpp"

namespace warpwalk::estimate {

/// Estimates a launch's time by running a sample of the optimised kernel's blocks. The memory is left as it was.
/// Throws an Error, worded to follow "since", if the launch cannot be estimated.
Estimate estimateLaunch(const OptimisedKernel& kernel, const KernelOnCard& onCard, const LaunchState& state);

}  // namespace warpwalk::estimate
