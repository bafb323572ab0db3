#pragma once

#include <optional>
#include <vector>

#include "replay/memory_history.hpp"
#include "ui/geometry.hpp"

namespace warpwalk::ui {

/// Equal boxes in rows; the slices of something three-dimensional stand side by side.
struct Lattice {
  static constexpr float kSliceGap = 10;

  Point origin;
  Point box;
  Point pitch;
  uint32_t count = 0;
  uint32_t columns = 1;
  uint32_t rows = 1;  ///< In a slice.
  uint32_t slicesAcross = 1;

  [[nodiscard]] Point size() const;
  [[nodiscard]] Rect boxOf(uint32_t slot) const;
  [[nodiscard]] std::optional<uint32_t> slotAt(Point point) const;
};

/// Cells that one pass of a loop was the first to touch.
struct PassBracket {
  uint32_t pass = 0;
  int64_t first = 0;
  int64_t last = 0;
};

struct ArrayBox {
  enum class Shows : uint8_t { Now, Final, Expected };

  replay::ArrayKey key;
  const Array* array = nullptr;
  Shows shows = Shows::Now;
  std::string title;  ///< The array's name; empty for a copy beside it.
  std::string note;
  Rect label;
  Lattice cells;
  uint32_t rowLength = 0;  ///< In cells, for a matrix; 0 for a flat array.
  uint32_t bin = 1;        ///< A box stands for this many cells, along each side of a matrix.
  uint32_t ghostsBefore = 0;
  uint32_t ghostsAfter = 0;
  bool indexed = false;  ///< There is room above each row for the cells' indices.
  std::vector<PassBracket> brackets;

  /// A cell far out of bounds goes to the outermost ghost.
  [[nodiscard]] uint32_t slotOf(int64_t cell) const;
  /// The first of its cells.
  [[nodiscard]] int64_t cellOf(uint32_t slot) const;
  [[nodiscard]] bool isGhost(uint32_t slot) const { return slot < ghostsBefore || slot >= cells.count - ghostsAfter; }
};

struct BlockBox {
  uint32_t block = 0;
  Rect frame;
  Rect label;
  Rect gate;
  Lattice threads;
};

}  // namespace warpwalk::ui
