#pragma once

#include <vector>

#include "trace/dimensions.hpp"

namespace warpwalk::ptx {

/// One entry in the layout of a function: a basic block, or a bracket around the blocks of a loop.
struct OrderItem {
  enum class Kind : uint8_t { Block, LoopBegin, LoopEnd };

  Kind kind = Kind::Block;
  uint32_t block = 0;  ///< For the begin or the end of a loop, this is the loop's header.
};

/// Lays out the basic blocks that block 0 can reach. Each loop is contiguous and begins with its header, and every
/// backward edge goes to a loop's header. Otherwise, blocks with lower numbers come first. If the lanes at the lowest
/// position in this order always run first, diverged lanes reconverge as early as they can.
std::vector<OrderItem> orderBlocks(const std::vector<std::vector<uint32_t>>& successors);

}  // namespace warpwalk::ptx
