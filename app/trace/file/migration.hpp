#pragma once

#include "trace/recording.hpp"

namespace warpwalk {

/// Fills in what a valid recording of an older format does not have.
void migrate(Recording& recording, uint64_t format);

}  // namespace warpwalk
