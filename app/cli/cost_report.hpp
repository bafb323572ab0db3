#pragma once

#include "cli/json.hpp"
#include "trace/recording.hpp"

namespace warpwalk::cli {

Json toJson(const Cost& cost);
Json linesJson(const LaunchRecord& record);
Json occupancyJson(const KernelOnCard& kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes);

/// The totals, the lines that touch memory or diverge, and the occupancy if the record has a card.
void printCost(const LaunchRecord& record);

}  // namespace warpwalk::cli
