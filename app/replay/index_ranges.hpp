#pragma once

#include <stop_token>

#include "trace/recording.hpp"

namespace warpwalk::replay {

struct IndexRange {
  std::string name;
  int64_t lowest = 0;
  int64_t highest = 0;
};

/// threadIdx, blockIdx, blockDim and gridDim, along each axis that the launch has or the code reads.
std::vector<IndexRange> builtinRanges(const Launch& launch);

/// The whole-number variables that follow from a thread's indices or go into an address, over every kept thread, in
/// the order of their declarations.
std::vector<IndexRange> variableRanges(const Recording& recording, uint32_t launch, const std::stop_token& stop = {});

}  // namespace warpwalk::replay
