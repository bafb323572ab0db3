#pragma once

#include "trace/card.hpp"

namespace warpwalk::replay {

/// How many blocks of a kernel fit on one multiprocessor at once, by the toolkit's calculator.
struct Occupancy {
  struct Limit {
    std::string_view resource;  ///< "warps", "registers", "shared memory", "barriers" or "blocks".
    uint32_t blocks = 0;        ///< That this alone would allow; kNone for any number.
  };

  Occupancy(const KernelOnCard& kernel, uint32_t threadsPerBlock, uint32_t dynamicSharedBytes);

  [[nodiscard]] double share() const { return shareOf(warps, mostWarps); }
  /// The resources that allow no more than `blocks`.
  [[nodiscard]] std::vector<std::string> limiters() const;
  /// How many rounds a grid takes if all its blocks last equally long. 0 if no block fits.
  [[nodiscard]] double wavesOf(uint64_t gridBlocks) const { return shareOf(gridBlocks, blocksPerWave); }
  /// "16 of 64 warps (25%), in 2 blocks on each multiprocessor, limited by registers"
  [[nodiscard]] std::string text() const;

  uint32_t blocks = 0;
  uint32_t warps = 0;
  uint32_t mostWarps = 0;
  uint32_t blocksPerWave = 0;
  std::vector<Limit> limits;
  // What a block takes, rounded up as the hardware hands it out.
  uint32_t blockRegisters = 0;
  uint32_t blockSharedBytes = 0;
};

}  // namespace warpwalk::replay
