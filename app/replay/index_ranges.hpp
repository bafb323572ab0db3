#pragma once

#include <stop_token>

#include "trace/recording.hpp"

namespace warpwalk::replay {

/// The values that a variable or a builtin takes in a launch, both ends included.
struct IndexRange {
  std::string name;
  int64_t lowest = 0;
  int64_t highest = 0;
};

/// Returns the ranges of threadIdx, blockIdx, blockDim and gridDim, along each axis that the launch has or the code
/// reads.
std::vector<IndexRange> builtinRanges(const Launch& launch);

/// Returns the ranges of the integer variables that follow from a thread's indices or go into an address, in the order
/// of their declarations. It runs every kept thread again. When asked to stop, it returns what it has seen so far.
std::vector<IndexRange> variableRanges(const Recording& recording, uint32_t launch, const std::stop_token& stop = {});

}  // namespace warpwalk::replay
