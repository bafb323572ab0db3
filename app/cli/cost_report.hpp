#pragma once

#include "cli/json.hpp"
#include "trace/recording.hpp"

namespace warpwalk::cli {

Json toJson(const Cost& cost);
/// The cost of each source line that the launch ran.
Json linesJson(const LaunchRecord& record);
/// The occupancy that a launch of this shape reaches on the kernel's card.
Json occupancyJson(const KernelOnCard& kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes);
/// A launch's kernel, grid, block and shared memory, and its occupancy if it has one.
Json configurationJson(const LaunchRecord& record);

/// Prints a launch's counts, in total and by line.
void printCost(const LaunchRecord& record);
/// Prints nothing unless a card was asked for.
void printOccupancy(const LaunchRecord& record);

}  // namespace warpwalk::cli
