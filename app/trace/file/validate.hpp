#pragma once

#include "trace/recording.hpp"

namespace warpwalk {

/// Throws unless every index and size in a recording that came from a file is in range, so that its readers need not
/// check them.
void validate(const Recording& recording);

}  // namespace warpwalk
