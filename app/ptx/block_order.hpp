#pragma once

#include <vector>

#include "trace/dimensions.hpp"

namespace warpwalk::ptx {

struct OrderItem {
  enum class Kind : uint8_t { Block, LoopBegin, LoopEnd };

  Kind kind = Kind::Block;
  uint32_t block = 0;  ///< For a loop, its header.
};

/// Orders the blocks that block 0 can reach so that each loop is in one piece, begins with its header, and holds the
/// only backward edges. Otherwise lower numbers come first. Lanes that always advance the lowest position in such an
/// order meet again as early as they can.
std::vector<OrderItem> orderBlocks(const std::vector<std::vector<uint32_t>>& successors);

}  // namespace warpwalk::ptx
