#pragma once

#include "runtime/allocations.hpp"
#include "runtime/call_places.hpp"

namespace warpwalk::runtime {

/// Returns a finding that says where the host code crashed and, as far as its registers tell, why.
Finding explainCrash(const Child::Ending& ending, CallPlaces& places, Allocations& memory);

}  // namespace warpwalk::runtime
