#pragma once

#include "trace/events.hpp"
#include "trace/memory.hpp"

namespace warpwalk {

inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kBanks = 32;
inline constexpr uint32_t kBankBytes = 4;
inline constexpr std::string_view kAsWritten = "These count the code as written, which the optimiser may improve.";

/// What the code as written asks of the hardware. A request is one warp's load or store.
struct Cost {
  uint64_t globalLoadRequests = 0;
  uint64_t globalLoadSectors = 0;
  uint64_t globalStoreRequests = 0;
  uint64_t globalStoreSectors = 0;
  uint64_t sharedLoadWavefronts = 0;
  uint64_t sharedStoreWavefronts = 0;
  uint64_t branches = 0;
  uint64_t divergentBranches = 0;
  uint64_t sharedRequests = 0;
  uint64_t usedBytes = 0;         ///< Of those that the sectors hold.
  uint64_t fewestWavefronts = 0;  ///< With no bank conflict.
  uint64_t warpSteps = 0;
  uint64_t laneSteps = 0;  ///< The active lanes of all those.
  uint64_t barriers = 0;   ///< One for each warp that arrives.
  uint64_t atomics = 0;    ///< One for each lane.
  uint64_t globalAtomics = 0;

  [[nodiscard]] uint64_t globalRequests() const { return globalLoadRequests + globalStoreRequests; }
  [[nodiscard]] uint64_t requests() const { return globalRequests() + sharedRequests; }
  [[nodiscard]] uint64_t sectors() const { return globalLoadSectors + globalStoreSectors; }
  [[nodiscard]] uint64_t wavefronts() const { return sharedLoadWavefronts + sharedStoreWavefronts; }
  /// Of a warp, on average.
  [[nodiscard]] double activeLanes() const { return shareOf(laneSteps, warpSteps); }

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
};

/// One of the counts by which a lesson asks a question, or an exercise sets a budget.
struct NamedCount {
  std::string_view key;
  std::string_view noun;  ///< In the plural.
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

struct LineCost {
  SourceLine line;
  Cost cost;
};

/// One warp's load or store, by the hardware's rules. Lanes whose access was skipped take no part.
class WarpAccess {
 public:
  WarpAccess(const MemoryMap& map, const Site& site, const EventLog& log, const Event& event);

  void addTo(Cost& cost) const;

  [[nodiscard]] LaneMask lanesIn(Space space) const { return lanes_[static_cast<size_t>(space)]; }
  [[nodiscard]] uint64_t addressOf(uint32_t lane) const { return addresses_[lane]; }
  /// The first word that a lane touches in its block's shared memory. Words go round the banks.
  [[nodiscard]] uint64_t wordOf(uint32_t lane) const {
    return (map_.placements()[rangeOf(addresses_[lane])].offset + offsetOf(addresses_[lane])) / kBankBytes;
  }
  /// Shared memory serves this many neighbouring lanes together, and lanes of different groups never conflict.
  [[nodiscard]] uint32_t lanesPerGroup() const;

 private:
  const MemoryMap& map_;
  const Site& site_;
  std::array<LaneMask, kRangesPerIndex> lanes_{};
  std::array<uint64_t, kWarpSize> addresses_;
};

}  // namespace warpwalk
