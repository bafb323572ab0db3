#pragma once

#include <array>

#include "analysis/checks/launch_limits.hpp"
#include "analysis/cost_tallies.hpp"
#include "trace/range_log.hpp"

namespace warpwalk::analysis {

/// All that the rest of a launch needs to know of a block which ended normally, made no invalid access, and has been
/// found to make no mistake among its own threads.
struct BlockDigest {
  /// Loads from a buffer that nothing writes, that has no unset byte, and whose loads no sink asks for.
  struct QuietLoads {
    uint32_t buffer = 0;
    WrittenSpan span;  ///< The smallest span that covers them.
  };

  uint32_t block = 0;
  /// In order: its accesses to buffers, except quiet loads; the barriers and `__syncwarp` calls between those; and what
  /// it prints.
  RangeLog outward;
  std::vector<QuietLoads> quietLoads;
  std::vector<CostTally> tallies;
  /// The tallies of further sites, which are the same for many blocks. Their witnesses name no particular block.
  std::span<const CostTally> commonTallies;
  /// For each warp, the lanes that have accessed global memory.
  std::array<LaneMask, kMostThreadsPerBlock / kWarpSize> busyLanes{};
  uint64_t eventCount = 0;  ///< How many events the block made in all.

  template <class Visit>
  void forEachTally(Visit visit) const {
    for (const CostTally& tally : tallies) visit(tally);
    for (const CostTally& tally : commonTallies) visit(tally);
  }
};

/// What a block counted besides its accesses to buffers. It holds for every block that takes the same path.
struct PathCounts {
  std::vector<CostTally> tallies;
  uint64_t eventCount = 0;
};

/// A sink that can take a block's digest in place of its events. It must come to the same result either way.
class DigestSink : public EventSink {
 public:
  /// Whether digests must have each load from the buffer with this index.
  [[nodiscard]] virtual bool needsLoadsFrom(uint32_t /*buffer*/) const { return false; }
  /// Whether the digest is enough. If it is not for some sink, all sinks get the block's events instead.
  virtual bool accepts(const BlockDigest& /*digest*/) { return true; }
  virtual void consumeDigest(const BlockDigest& digest) = 0;
};

}  // namespace warpwalk::analysis
