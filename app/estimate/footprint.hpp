#pragma once

#include <map>
#include <unordered_map>

#include "estimate/lines.hpp"

namespace warpwalk::estimate {

/// Amounts of one buffer, in the pieces that the card's memory moves.
struct Extent {
  double lines = 0;
  double readLines = 0;
  double readPairs = 0;  ///< Memory is read in aligned pairs of sectors.
  double writtenLines = 0;
  double writtenSectors = 0;
  double writtenBytes = 0;

  void add(const Extent& other, double times = 1);
};

/// What one block touches of one buffer.
struct BufferFootprint {
  Extent once;                   ///< Each piece counts once.
  Extent again;                  ///< What the block comes back to so late that the L2 cache may have dropped it.
  uint64_t lowest = UINT64_MAX;  ///< The lowest address at which one of its requests begins in a line.
  uint64_t highest = 0;
};

/// What one block touches of global memory.
class Footprint {
 public:
  /// A line counts as dropped once the block has touched `cachedLines` others since.
  explicit Footprint(uint64_t cachedLines) : cachedLines_(cachedLines), recency_(cachedLines) {}

  void add(const LineAccess& access, AccessKind kind);

  /// By the index of each buffer.
  [[nodiscard]] const std::map<uint64_t, BufferFootprint>& buffers() const { return buffers_; }
  /// For each buffer, returns the share of this block's sectors that another block does not touch.
  [[nodiscard]] std::map<uint64_t, double> sharesNewAfter(const Footprint& other) const;

 private:
  struct Line {
    LineAccess written;
    SectorMask read = 0;
    bool wasDropped = false;
    uint64_t stamp = 0;

    [[nodiscard]] SectorMask sectors() const { return read | written.sectors(); }
    [[nodiscard]] Extent extent() const;
  };

  uint64_t cachedLines_;
  Recency recency_;
  std::unordered_map<uint64_t, Line> lines_;
  std::map<uint64_t, BufferFootprint> buffers_;
};

}  // namespace warpwalk::estimate
