#pragma once

#include "trace/events.hpp"

namespace warpwalk::replay {

/// Extends the hash of a lane's *way* through the code by one event. Two threads go the same way if they pass the same
/// sites, take the same branches, and have their bad accesses at the same places.
inline uint64_t wayAfter(uint64_t way, const Event& event, uint32_t lane) {
  constexpr uint64_t kFnvPrime = 0x100000001b3;
  return (way ^ (uint64_t{event.site} << 1 | (hasLane(event.flagged, lane) ? 1 : 0))) * kFnvPrime + 1;
}

}  // namespace warpwalk::replay
