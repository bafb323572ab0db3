#pragma once

#include "replay/closeup/array_use.hpp"

namespace warpwalk::replay {

/// A block whose results each come from a row of one array and a column of another, as in a matrix product.
struct Product {
  struct Factor {
    size_t use = 0;  ///< An index into the block's uses.
    /// The form in which its rows, or for the top factor its columns, line up with the output's.
    ArrayForm form;
    int64_t offset = 0;            ///< What to add to the output's row or column to get the factor's.
    std::optional<size_t> origin;  ///< For a tile in shared memory, the use of the buffer that it is loaded from.
  };

  size_t output = 0;  ///< An index into the block's uses.
  Factor left;
  Factor top;
  std::map<int64_t, uint32_t> writers;  ///< The thread that writes each of the block's cells of the output.
};

/// Finds that form in the block's accesses. `uses` are the whole block's.
std::optional<Product> productOf(const Replay& replay, const BlockAccesses& accesses, std::span<const ArrayUse> uses);

}  // namespace warpwalk::replay
