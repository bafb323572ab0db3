#pragma once

#include "trace/device/card.hpp"

namespace warpwalk::replay {

/// How many blocks of a kernel fit on one multiprocessor (SM) at once, by the toolkit's occupancy calculator.
struct Occupancy {
  /// The bound that one resource puts on the number of blocks.
  struct Limit {
    std::string_view resource;  ///< For display: "warps", "registers", "shared memory", "barriers" or "blocks".
    uint32_t blocks = 0;        ///< How many blocks this resource alone would allow, or kNone for any number.
  };

  /// Throws an Error if the calculator rejects the block.
  Occupancy(const KernelOnCard& kernel, uint32_t threadsPerBlock, uint32_t dynamicSharedBytes);

  /// Returns the occupancy itself, from 0 to 1.
  [[nodiscard]] double share() const { return shareOf(warps, mostWarps); }
  /// Returns the resources that allow no more than `blocks`.
  [[nodiscard]] std::vector<std::string> limiters() const;
  /// Returns how many waves a grid takes if all its blocks last equally long, or 0 if no block fits.
  [[nodiscard]] double wavesOf(uint64_t gridBlocks) const { return shareOf(gridBlocks, blocksPerWave); }
  /// Writes "16 of 64 warps (25%), in 2 blocks on each multiprocessor, limited by its room for registers".
  [[nodiscard]] std::string text() const;

  uint32_t blocks = 0;         ///< The blocks that are resident on one SM.
  uint32_t warps = 0;          ///< The warps in those blocks.
  uint32_t mostWarps = 0;      ///< The warps that one SM can hold.
  uint32_t blocksPerWave = 0;  ///< The blocks that are resident on the whole card.
  std::vector<Limit> limits;
  uint32_t blockRegisters = 0;    ///< The registers of one block, rounded up as the hardware allocates them.
  uint32_t blockSharedBytes = 0;  ///< The shared memory of one block, rounded up as the hardware allocates it.
};

}  // namespace warpwalk::replay
