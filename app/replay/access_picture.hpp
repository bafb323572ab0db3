#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// One warp's memory request, laid out against the sectors of global or constant memory, or the banks of shared memory.
struct AccessPicture {
  /// The lanes that ask for one address. In shared memory, they are also of one group of lanes.
  struct Piece {
    LaneMask lanes = 0;
    uint64_t address = 0;
    uint32_t column = 0;  ///< The index of its sector in `sectors`, or in shared memory its first bank.
    uint32_t row = 0;     ///< In shared memory, the wavefront that serves it.
    bool waits = false;   ///< It has a bank conflict: it waits for another word of the same bank.
  };

  /// Lays out those lanes of the event whose addresses are in the space `in`.
  AccessPicture(const Replay& replay, const Event& event, Space in);

  const Site* site;
  Space space;
  LaneMask lanes;  ///< The lanes that access this space.
  std::vector<Piece> pieces;
  std::vector<uint64_t> sectors;  ///< The addresses of the sectors, ascending. Empty for shared memory.
  /// Shared memory serves a wide access in groups of this many lanes, one group after another.
  uint32_t lanesPerGroup = kWarpSize;
  std::vector<uint32_t> groupOfRow;  ///< The group of lanes that each wavefront serves.
};

/// Returns the requests that the thread's warp makes in a step.
std::vector<AccessPicture> accessesAt(const Replay& replay, ThreadId thread, uint32_t step);
/// Returns the steps in which the thread's warp makes a request, ascending. One with only bad lanes does not count.
std::vector<uint32_t> stepsWithAccesses(const Replay& replay, ThreadId thread);
/// Returns the step of the warp's first request that takes the most sectors or wavefronts, or 0 if it makes none.
uint32_t stepOfCostliestAccess(const Replay& replay, ThreadId thread);

}  // namespace warpwalk::replay
