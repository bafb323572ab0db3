#pragma once

#include <optional>
#include <vector>

#include "replay/memory_history.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// The part of one slice of a lattice that is in view. Where boxes are too small to see, a square stands for `bin` of
/// them along each side.
struct Patch {
  uint32_t slice = 0;
  uint32_t bin = 1;
  uint32_t firstColumn = 0;  ///< A multiple of `bin`, as is the first row.
  uint32_t endColumn = 0;
  uint32_t firstRow = 0;
  uint32_t endRow = 0;

  [[nodiscard]] uint32_t squaresAcross() const { return divideRoundingUp(endColumn - firstColumn, bin); }
  [[nodiscard]] uint32_t squareCount() const { return squaresAcross() * divideRoundingUp(endRow - firstRow, bin); }
  [[nodiscard]] uint32_t squareAt(uint32_t column, uint32_t row) const {
    return (row - firstRow) / bin * squaresAcross() + (column - firstColumn) / bin;
  }
  auto operator<=>(const Patch&) const = default;
};

/// Equal boxes in rows; the slices of something three-dimensional stand side by side.
struct Lattice {
  Point origin;
  Point box;
  Point pitch;
  uint32_t count = 0;
  uint32_t columns = 1;
  uint32_t rows = 1;  ///< In a slice.
  uint32_t slicesAcross = 1;
  Point sliceGap;

  [[nodiscard]] uint32_t slices() const { return divideRoundingUp(count, columns * rows); }
  [[nodiscard]] Point size() const;
  [[nodiscard]] Rect bounds() const { return {origin.x, origin.y, size().x, size().y}; }
  [[nodiscard]] uint32_t slotOf(uint32_t slice, uint32_t column, uint32_t row) const {
    return (slice * rows + row) * columns + column;
  }
  [[nodiscard]] Rect boxOf(uint32_t slot) const;
  [[nodiscard]] std::optional<uint32_t> slotAt(Point point) const;
  [[nodiscard]] Lattice through(const Lens& lens) const;
  [[nodiscard]] std::vector<Patch> patchesIn(Rect view) const;

  /// Calls `visit(square, slot, rect)` for each square of a patch, with the slot of its first box.
  template <class Visit>
  void forEachSquare(const Patch& patch, Visit visit) const {
    const Point corner = boxOf(slotOf(patch.slice, 0, 0)).corner();
    for (uint32_t row = patch.firstRow; row < patch.endRow; row += patch.bin) {
      for (uint32_t column = patch.firstColumn; column < patch.endColumn; column += patch.bin) {
        const uint32_t slot = slotOf(patch.slice, column, row);
        if (slot >= count) return;
        const Point extent = patch.bin == 1
                                 ? box
                                 : Point{real(std::min({patch.bin, columns - column, count - slot})) * pitch.x,
                                         real(std::min(patch.bin, rows - row)) * pitch.y};
        visit(patch.squareAt(column, row), slot,
              Rect{corner.x + real(column) * pitch.x, corner.y + real(row) * pitch.y, extent.x, extent.y});
      }
    }
  }

 private:
  [[nodiscard]] Point slicePitch() const { return Point{real(columns) * pitch.x, real(rows) * pitch.y} + sliceGap; }
};

/// Cells that one pass of a loop has to itself.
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
  uint32_t ghostsBefore = 0;
  uint32_t ghostsAfter = 0;
  bool indexed = false;  ///< There is room above each row for the cells' indices.
  std::vector<PassBracket> brackets;

  /// A cell far out of bounds goes to the outermost ghost.
  [[nodiscard]] uint32_t slotOf(int64_t cell) const {
    return static_cast<uint32_t>(std::clamp<int64_t>(cell + ghostsBefore, 0, std::max(cells.count, 1U) - 1));
  }
  [[nodiscard]] int64_t cellOf(uint32_t slot) const { return int64_t{slot} - ghostsBefore; }
  [[nodiscard]] bool isGhost(uint32_t slot) const { return slot < ghostsBefore || slot >= cells.count - ghostsAfter; }
  [[nodiscard]] ArrayBox through(const Lens& lens) const;
  /// The same, for one block's copy of a shared array.
  [[nodiscard]] ArrayBox inBlock(uint32_t block, const Lens& lens) const;
};

/// What every block looks like, from its own corner.
struct BlockBox {
  Rect label;
  Rect gate;
  Lattice threads;
  std::vector<ArrayBox> shared;  ///< Their keys are block 0's.
};

}  // namespace warpwalk::ui
