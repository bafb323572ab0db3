#pragma once

#include "trace/device/limits.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

inline constexpr uint32_t kMostThreadsPerBlock = 1024;
/// The shared memory that a block may have, unless the program opts in to more.
inline constexpr uint32_t kMostSharedBytes = 48 * 1024;

/// The card that a launch is judged for.
struct TargetCard {
  /// The GPU that runs the launch, or the card that the user chose. Without one, what any card can do is allowed.
  std::optional<Card> model;
  /// Compiles the optimised kernel, for `model` or else for the usual card. It may be null, or return nothing.
  std::function<std::optional<KernelOnCard>()> optimised;

  /// The most shared memory that a kernel can opt in to.
  [[nodiscard]] uint32_t mostSharedBytes() const { return model.value_or(usualCard()).mostSharedBytesPerBlock(); }
};

/// Returns a finding for the first of CUDA's limits that the launch breaks, if it breaks any.
std::optional<Finding> checkLaunchLimits(const LaunchRecord& record, uint32_t mostSharedBytes = kMostSharedBytes,
                                         const TargetCard& card = {});

/// Returns a note if some of the built-in cards have too little shared memory for the launch.
std::optional<Finding> noteOnSharedMemory(const Launch& launch);

/// Returns how many of a launch's blocks fit on `card.model` at once, or `wanted` if that is less.
uint64_t residentBlocksOn(const TargetCard& card, const Launch& launch, uint64_t wanted);

/// Throws an Error for a launch that CUDA would accept, but that is beyond warpwalk's own limit.
void requireFewEnoughThreads(const Launch& launch, const Limits& limits);

}  // namespace warpwalk::analysis
