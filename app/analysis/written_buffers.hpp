#pragma once

#include <vector>

#include "trace/memory.hpp"

namespace warpwalk::analysis {

/// For each slot of the map, whether a store or an atomic of the launch may reach it. This follows addresses through
/// the instructions, and so does not trust `const`, which a cast removes.
std::vector<bool> possiblyWrittenArrays(const Launch& launch, const MemoryMap& map);

}  // namespace warpwalk::analysis
