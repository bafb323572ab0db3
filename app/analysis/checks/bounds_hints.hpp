#pragma once

#include "analysis/witness_log.hpp"

namespace warpwalk::analysis {

/// Says how to fix an access to this element, which is outside the array. `source` describes the witness's access.
std::string outOfBoundsHint(const Launch& launch, const Array& array, int64_t element, const SourceContext& source);

}  // namespace warpwalk::analysis
