#pragma once

#include "trace/cost.hpp"
#include "trace/range_log.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// What has been counted at one site.
struct CostTally {
  uint32_t site = 0;
  Cost cost;
  /// The divergent branches in which the two sides' lanes are interleaved. A warp that only splits in two at one lane,
  /// as it must at the end of an array, does not count.
  uint64_t interleavedBranches = 0;
  uint64_t worstRequest = 0;  ///< The most sectors and wavefronts of one request, which is the witness's.
  ThreadAtSite witness;
};

/// Counts what the loads, stores and branches of each site cost as they are written.
class CostTallies {
 public:
  CostTallies(const Program& program, const MemoryMap& map);

  void count(const EventLog& batch);
  /// Counts one access, of which no lane was skipped.
  void countAccess(const RangeLog& batch, const Event& event);
  /// Adds what was counted for a block that comes after all those so far.
  void add(const CostTally& tally, uint32_t block);
  /// Moves the tallies of the sites that `count` has seen to `taken`, and starts again from nothing.
  void takeInto(std::vector<CostTally>& taken);

  [[nodiscard]] const CostTally& operator[](uint32_t site) const { return tallies_[site]; }

 private:
  /// One warp's load or store, and what it cost.
  struct CachedRequest {
    LaneMask lanes = 0;  ///< 0 if its cost must not be reused.
    LaneLinks links;
    std::vector<uint64_t> addresses;  ///< Those of the lanes that have no link.
    Cost cost;

    /// Whether a request with the same lanes and links is this one, shifted by whole sectors or banks, which costs the
    /// same. Its addresses lie `pitch` words apart.
    [[nodiscard]] bool costsAsMuchAs(const uint64_t* others, size_t pitch) const;
  };

  CachedRequest& requestLike(const Event& request, uint64_t firstAddress);
  CostTally& countStep(const Event& event);
  const Cost& costOfRequest(const EventLog& batch, const Event& request);
  const Cost& costOfRequest(const RangeLog& batch, const Event& request);
  static void countRequest(const Event& event, uint64_t firstAddress, const Cost& cost, CostTally& tally);
  static void countBranch(const Event& event, CostTally& tally);

  const std::vector<Site>& sites_;
  const MemoryMap& map_;
  std::vector<CostTally> tallies_;  ///< One for each site.
  /// For each site, the latest request that began at each word of a sector.
  std::vector<std::vector<CachedRequest>> latestRequests_;
  std::vector<uint32_t> seenSites_;
  EventLog unpacked_;
};

}  // namespace warpwalk::analysis
