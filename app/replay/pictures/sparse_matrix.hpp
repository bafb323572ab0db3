#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// A matrix in compressed sparse rows, or a graph as lists of neighbours, and the buffers that hold it.
struct SparseMatrix {
  ArrayKey offsets;                ///< Where each row's entries begin. One more ends the last row.
  ArrayKey columns;                ///< The column of each entry.
  ArrayKey gathered;               ///< The buffer that the kernel indexes with the columns.
  std::optional<ArrayKey> values;  ///< The value of each entry.
  std::optional<ArrayKey> result;  ///< An output that has an element for each row.

  std::vector<uint32_t> starts;    ///< The contents of `offsets`.
  std::vector<uint32_t> columnOf;  ///< The contents of `columns`.
  uint32_t columnCount = 0;
  uint64_t gatheredCells = 1;  ///< The cells that `gathered` has for each column.

  [[nodiscard]] uint32_t rowCount() const { return size32(starts) - 1; }
  [[nodiscard]] uint32_t rowOf(uint32_t entry) const {
    return static_cast<uint32_t>(std::ranges::upper_bound(starts, entry) - starts.begin()) - 1;
  }
  /// Whether every column is a row too, so that the entries are the edges between nodes.
  [[nodiscard]] bool isGraph() const { return columnCount <= rowCount(); }
};

/// Finds a sparse matrix from a launch's values and accesses, and never from names. One buffer must rise from 0, warps
/// must read a second one within the ranges that they read from the first, and threads must use what they find there as
/// indices into a third.
std::optional<SparseMatrix> sparseMatrixOf(const Replay& replay);

}  // namespace warpwalk::replay
