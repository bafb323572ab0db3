#pragma once

#include "replay/closeup/block_accesses.hpp"

namespace warpwalk::replay {

/// The indices from `first` to `last`, both included. It is empty until one is added.
struct Interval {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;

  [[nodiscard]] bool isEmpty() const { return first > last; }
  [[nodiscard]] int64_t size() const { return isEmpty() ? 0 : last - first + 1; }
  [[nodiscard]] bool holds(int64_t index) const { return index >= first && index <= last; }
  void add(int64_t index) { *this = {std::min(first, index), std::max(last, index)}; }
  bool operator==(const Interval&) const = default;
};

/// A row and a column.
struct Spot {
  int64_t row = 0;
  int64_t column = 0;
};

/// The smallest rectangle around some spots.
struct Extent {
  Interval rows;
  Interval columns;

  void add(Spot spot) {
    rows.add(spot.row);
    columns.add(spot.column);
  }
};

/// How an array's cells, or a block's threads, stand in rows and columns. The slices of something three-dimensional
/// follow each other downwards.
struct ArrayForm {
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t rowsPerSlice = 0;  ///< 0 unless there are slices.
  bool transposed = false;   ///< Cells that are neighbours in memory stand above each other.

  static ArrayForm flat(uint64_t count) { return {1, static_cast<int64_t>(count)}; }
  /// The form that the array's shape gives it. Each member of a struct has a column.
  static ArrayForm of(const Array& array);
  static ArrayForm of(Dim3 extent);

  [[nodiscard]] ArrayForm turned() const { return {columns, rows, 0, !transposed}; }
  [[nodiscard]] Extent whole() const { return {{0, rows - 1}, {0, columns - 1}}; }
  /// The rows or the columns go on beyond the array's ends, for cells that are out of bounds.
  [[nodiscard]] Spot spotOf(int64_t cell) const;
  [[nodiscard]] int64_t cellAt(Spot spot) const {
    return transposed ? spot.column * rows + spot.row : spot.row * columns + spot.column;
  }
};

/// Returns an array's form. A flat buffer gets rows if the block's accesses show that it is used as a matrix.
ArrayForm formAsUsed(const Replay& replay, const BlockAccesses& accesses, uint32_t range);

}  // namespace warpwalk::replay
