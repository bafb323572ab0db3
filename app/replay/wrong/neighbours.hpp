#pragma once

#include <functional>

#include "trace/result/checked_result.hpp"

// Chooses the cells that show best what is wrong with a result.
namespace warpwalk::replay {

/// Right cells that lie in a straight line away from a wrong one.
struct RightNeighbours {
  std::vector<uint64_t> cells;  ///< Up to three, one step apart, the nearest first. Empty if no cell is right.
  uint64_t steps = 0;           ///< How many such steps the nearest is from the wrong cell.
};

/// Finds the nearest right cells in the wrong one's row or column, or failing that anywhere. A line of three counts for
/// more than a nearer cell that stands alone, and may be right by coincidence.
RightNeighbours rightNeighboursOf(const CheckedResult& result, uint64_t wrongCell);

/// Returns a wrong cell to begin with. If it can, it takes one that `isAtHand`, has right neighbours and is not at the
/// array's edge, where kernels behave differently anyway. The result must have a wrong cell.
uint64_t tellingWrongCell(const CheckedResult& result, const std::function<bool(uint64_t)>& isAtHand = nullptr);

}  // namespace warpwalk::replay
