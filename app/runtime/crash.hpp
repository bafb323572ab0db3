#pragma once

#include "runtime/allocations.hpp"
#include "runtime/call_places.hpp"

namespace warpwalk::runtime {

/// Says where and, as far as its registers tell, why the host code crashed.
Finding explainCrash(const Child::Ending& ending, CallPlaces& places, Allocations& memory);

}  // namespace warpwalk::runtime
