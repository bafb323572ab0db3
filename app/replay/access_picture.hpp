#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// One warp's request, laid out against sectors or banks.
struct AccessPicture {
  /// The lanes that want one address.
  struct Piece {
    LaneMask lanes = 0;
    uint64_t address = 0;
    uint32_t column = 0;  ///< Its sector among `sectors`, or its first bank.
    uint32_t row = 0;     ///< Its wavefront.
    bool waits = false;   ///< For another word of the same bank.
  };

  AccessPicture(const Replay& replay, const Event& event, Space in);

  const Site* site;
  Space space;
  LaneMask lanes;
  std::vector<Piece> pieces;
  std::vector<uint64_t> sectors;  ///< Their addresses, ascending.
  uint32_t lanesPerGroup = kWarpSize;
  std::vector<uint32_t> groupOfRow;
};

/// The requests that the thread's warp makes in a step.
std::vector<AccessPicture> accessesAt(const Replay& replay, ThreadId thread, uint32_t step);
/// The steps in which it makes any, ascending.
std::vector<uint32_t> stepsWithAccesses(const Replay& replay, ThreadId thread);
/// The first of those in which one request takes the most sectors or wavefronts; 0 if there is none.
uint32_t stepOfCostliestAccess(const Replay& replay, ThreadId thread);

}  // namespace warpwalk::replay
