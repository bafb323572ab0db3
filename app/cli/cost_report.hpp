#pragma once

#include "cli/json.hpp"
#include "trace/recording.hpp"

namespace warpwalk::cli {

Json toJson(const Cost& cost);
/// The cost of each source line that the launch ran.
Json linesJson(const LaunchRecord& record);
/// The occupancy that a launch of this shape reaches on the kernel's card.
Json occupancyJson(const KernelOnCard& kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes);

/// Prints the totals, the lines that touch memory or diverge, and the occupancy if the record has a card.
void printCost(const LaunchRecord& record);

}  // namespace warpwalk::cli
