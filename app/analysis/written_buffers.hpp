#pragma once

#include <vector>

#include "trace/memory.hpp"

namespace warpwalk::analysis {

/// Returns, for each slot of the map, whether a store or an atomic of the launch may reach its array. This follows
/// pointers through the instructions, and does not trust `const`, which a cast can remove.
std::vector<bool> possiblyWrittenArrays(const Launch& launch, const MemoryMap& map);

}  // namespace warpwalk::analysis
