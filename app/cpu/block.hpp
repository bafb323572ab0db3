#pragma once

#include <algorithm>
#include <memory>

#include "cpu/warp_runner.hpp"

namespace warpwalk::cpu {

/// The state of one resident thread block.
struct Block {
  /// The warps that have come to a partial barrier since it last opened.
  struct Meeting {
    uint32_t needed = 0;   ///< The count of threads that the first of them gave.
    uint32_t arrived = 0;  ///< Each warp counts as 32 threads.
    uint32_t votes = 0;
    uint32_t voters = 0;
    std::vector<WarpRunner*> waiters;
  };

  std::array<Meeting, kBarriersPerBlock> meetings;
  uint32_t gridArrivals = 0;  ///< How often it has come to a `grid.sync()`.
  Bytes shared;
  std::vector<WarpRunner> warps;  ///< In the order in which they take turns.

  /// Makes this the block with the given index, at the start of the kernel. `order` has the index of each of `warps`.
  void start(const Launch& launch, uint32_t index, std::span<const uint32_t> order) {
    meetings = {};
    gridArrivals = 0;
    shared.assign(launch.totalSharedBytes(), 0);
    for (size_t i = 0; i < warps.size(); ++i) warps[i].start(index, order[i], shared.data());
  }

  /// Whether it may be waiting for a block that has not started, given that no block has ended for so many loop passes.
  [[nodiscard]] bool seemsToWait(const Machine& machine, uint64_t passes) const {
    constexpr uint64_t kPassesBeforeSuspectingWait = 1 << 14;
    if (passes <= kPassesBeforeSuspectingWait) return false;

    // A kernel that does not poll can still wait, with a plain load. That is suspected only after far longer.
    const auto isHalfwayToLimit = [&](const WarpRunner& warp) { return warp.passes() > machine.passLimit / 2; };
    return machine.code.polls || machine.lockstep || std::ranges::any_of(warps, isHalfwayToLimit);
  }

  [[nodiscard]] bool finished() const {
    return std::ranges::all_of(warps, [](const WarpRunner& warp) { return warp.alive() == 0; });
  }
};

/// The blocks of a launch that are running, and what can become of the others.
struct Residents {
  std::vector<std::unique_ptr<Block>> blocks;  ///< The oldest comes first.
  uint64_t unstarted = 0;                      ///< How many blocks have not started.
  bool isFull = false;                         ///< Whether no other block can start until one of these ends.
};

}  // namespace warpwalk::cpu
