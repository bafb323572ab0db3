#pragma once

#include "trace/events.hpp"
#include "trace/memory.hpp"

namespace warpwalk {

/// Global memory is moved in aligned sectors of this size.
inline constexpr uint32_t kSectorBytes = 32;
/// Consecutive words of shared memory lie in consecutive banks, of which there are this many.
inline constexpr uint32_t kBanks = 32;
inline constexpr uint32_t kBankBytes = 4;
/// The caveat to show beside counts.
inline constexpr std::string_view kAsWritten = "These count the code as written, which the optimiser may improve.";

/// Counts what the unoptimised code asks of the hardware, in Nsight Compute's terms. A *request* is one warp's load or
/// store. A *wavefront* is one pass through shared memory, in which each bank serves one word.
struct Cost {
  uint64_t globalLoadRequests = 0;
  uint64_t globalLoadSectors = 0;
  uint64_t globalStoreRequests = 0;
  uint64_t globalStoreSectors = 0;
  uint64_t sharedLoadWavefronts = 0;
  uint64_t sharedStoreWavefronts = 0;
  uint64_t branches = 0;           ///< The times that a warp executed a conditional branch.
  uint64_t divergentBranches = 0;  ///< The branches at which the warp's lanes went different ways.
  uint64_t sharedRequests = 0;
  uint64_t usedBytes = 0;         ///< The bytes in the moved sectors that some lane asked for.
  uint64_t fewestWavefronts = 0;  ///< The wavefronts that there would be with no bank conflict.
  uint64_t warpSteps = 0;         ///< The events of all warps, apart from exits.
  uint64_t laneSteps = 0;         ///< The active lanes, summed over those events.
  uint64_t barriers = 0;          ///< The arrivals of a warp at a barrier.
  uint64_t atomics = 0;           ///< The atomic operations, counting each lane's.
  uint64_t globalAtomics = 0;     ///< The atomic operations that are on global memory.

  [[nodiscard]] uint64_t globalRequests() const { return globalLoadRequests + globalStoreRequests; }
  [[nodiscard]] uint64_t requests() const { return globalRequests() + sharedRequests; }
  [[nodiscard]] uint64_t sectors() const { return globalLoadSectors + globalStoreSectors; }
  [[nodiscard]] uint64_t wavefronts() const { return sharedLoadWavefronts + sharedStoreWavefronts; }
  /// The mean number of active lanes in a warp's step.
  [[nodiscard]] double activeLanes() const { return shareOf(laneSteps, warpSteps); }

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
};

/// A count that a lesson can ask a question about, or that an exercise can set a budget for.
struct NamedCount {
  std::string_view key;   ///< The count's name in a lesson's file.
  std::string_view noun;  ///< What it counts, in the plural.
  uint64_t (*of)(const Cost&);
};

inline constexpr std::array<NamedCount, 7> kNamedCounts{{
    {"requests", "requests", [](const Cost& cost) { return cost.requests(); }},
    {"sectors", "sectors", [](const Cost& cost) { return cost.sectors(); }},
    {"wavefronts", "wavefronts", [](const Cost& cost) { return cost.wavefronts(); }},
    {"divergent", "divergent branches", [](const Cost& cost) { return cost.divergentBranches; }},
    {"barriers", "arrivals of a warp at a barrier", [](const Cost& cost) { return cost.barriers; }},
    {"atomics", "atomics", [](const Cost& cost) { return cost.atomics; }},
    {"global_atomics", "atomics in global memory", [](const Cost& cost) { return cost.globalAtomics; }},
}};

/// The cost of one source line, summed over a launch.
struct LineCost {
  SourceLine line;
  Cost cost;
};

/// Works out the cost of one warp's load or store, by the hardware's rules. Lanes whose access was skipped do not
/// count.
class WarpAccess {
 public:
  WarpAccess(const MemoryMap& map, const Site& site, const EventLog& log, const Event& event);

  /// Adds the access's requests, sectors and wavefronts to `cost`.
  void addTo(Cost& cost) const;

  /// Returns the lanes that access this memory space.
  [[nodiscard]] LaneMask lanesIn(Space space) const { return lanes_[static_cast<size_t>(space)]; }
  [[nodiscard]] uint64_t addressOf(uint32_t lane) const { return addresses_[lane]; }
  /// Returns the index of the first word that a lane touches in its block's shared memory. Its bank is that index
  /// modulo kBanks.
  [[nodiscard]] uint64_t wordOf(uint32_t lane) const {
    return (map_.placements()[rangeOf(addresses_[lane])].offset + offsetOf(addresses_[lane])) / kBankBytes;
  }
  /// Returns how many neighbouring lanes shared memory serves together. Lanes of different groups never conflict.
  [[nodiscard]] uint32_t lanesPerGroup() const;
  /// Returns the wavefronts for the lanes in shared or in global memory. The L1 cache has banks as shared memory has.
  [[nodiscard]] uint32_t wavefrontsIn(Space space) const;

 private:
  /// Calls `visit(lanes)` for each group of a space's lanes that is served together.
  void forEachGroupIn(Space space, auto visit) const;
  void addGlobalRequest(Cost& cost) const;
  void addSharedRequest(Cost& cost) const;

  const MemoryMap& map_;
  const Site& site_;
  std::array<LaneMask, kRangesPerIndex> lanes_{};  ///< The lanes that access each Space.
  std::array<uint64_t, kWarpSize> addresses_;      ///< The address of each active lane.
};

}  // namespace warpwalk
