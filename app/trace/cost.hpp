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

  [[nodiscard]] uint64_t globalRequests() const { return globalLoadRequests + globalStoreRequests; }
  [[nodiscard]] uint64_t requests() const { return globalRequests() + sharedRequests; }
  [[nodiscard]] uint64_t sectors() const { return globalLoadSectors + globalStoreSectors; }
  [[nodiscard]] uint64_t wavefronts() const { return sharedLoadWavefronts + sharedStoreWavefronts; }
  /// Of a warp, on average.
  [[nodiscard]] double activeLanes() const { return shareOf(laneSteps, warpSteps); }

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
};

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
