#pragma once

#include <vector>

#include "cpu/block.hpp"

namespace warpwalk::cpu {

/// Decides when the threads of a launch pass their barriers: those of a block, of a part of one and of the grid, and
/// the phases of barrier objects.
class Barriers {
 public:
  /// A `grid.sync()` waits for `blockCount` blocks.
  Barriers(const Launch& launch, uint32_t blockCount);

  /// Lets all the threads of a block go on that may, and returns whether that changed anything.
  bool release(Block& block);

  /// Whether all the threads of a block wait for other blocks.
  [[nodiscard]] bool awaitsGrid(const Block& block) const;

 private:
  /// Releases the block's threads if they all wait at the same barrier. Threads that have exited are not waited for.
  bool releaseWholeBlock(Block& block);
  /// Counts the warps that have come to a partial barrier, and opens those that have enough.
  static bool releaseParts(Block& block);

  uint32_t blockCount_;
  bool hasPartialBarriers_;
  bool hasPhaseWaits_;
  std::vector<uint32_t> arrivedBlocks_;  ///< For each `grid.sync()` so far, how many blocks have come to it.
};

}  // namespace warpwalk::cpu
