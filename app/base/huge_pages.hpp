#pragma once

#include "base/basics.hpp"

namespace warpwalk {

/// Returns an empty vector with room for `size` bytes. If that is many, the system is asked for huge pages, which it
/// provides several times as fast as the usual ones.
Bytes roomFor(uint64_t size);

}  // namespace warpwalk
