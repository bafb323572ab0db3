#pragma once

#include "analysis/witness_log.hpp"

namespace warpwalk::analysis {

/// What to change, so that an access no longer falls on this element outside an array.
std::string cureForBounds(const Launch& launch, const Array& array, int64_t element, const Circumstances& witness);

}  // namespace warpwalk::analysis
