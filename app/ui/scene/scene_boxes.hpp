#pragma once

#include <optional>
#include <vector>

#include "replay/pictures/image_shape.hpp"
#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

// The heights on the screen, in pixels, at which a cell or a thread's tile gains detail.
/// Below this, boxes are drawn without gaps, which would only shimmer.
inline constexpr float kLeastGappedHeight = 7;
/// Below this, a box is a plain patch of colour, with no rounding, outline or mark.
inline constexpr float kLeastMarkedHeight = 10;
/// Below this, no number in a box can be read.
inline constexpr float kLeastNumberedHeight = 13;
/// Below this, a box has no room for a second line of text.
inline constexpr float kLeastTwoLineHeight = 34;

/// The part of one slice of a lattice that is in view. It is drawn as squares. A square is one box, or where boxes are
/// too small to see, `bin` by `bin` of them.
struct Patch {
  uint32_t slice = 0;
  uint32_t bin = 1;
  uint32_t firstColumn = 0;  ///< A multiple of `bin`.
  uint32_t endColumn = 0;
  uint32_t firstRow = 0;  ///< A multiple of `bin`.
  uint32_t endRow = 0;

  [[nodiscard]] uint32_t squaresAcross() const { return divideRoundingUp(endColumn - firstColumn, bin); }
  [[nodiscard]] uint32_t squareCount() const { return squaresAcross() * divideRoundingUp(endRow - firstRow, bin); }
  /// Returns the index, within the patch, of the square that has the box at this column and row of the slice.
  [[nodiscard]] uint32_t squareAt(uint32_t column, uint32_t row) const {
    return (row - firstRow) / bin * squaresAcross() + (column - firstColumn) / bin;
  }
  auto operator<=>(const Patch&) const = default;
};

/// A grid of equal boxes: an array's cells, a block's threads, or the blocks of a launch. The slices of something
/// three-dimensional stand side by side. A box's index is its slot, and slots count row by row, and then slice by
/// slice.
struct Lattice {
  Point origin;
  Point box;    ///< The size of one box.
  Point pitch;  ///< The distance from one box to the next.
  uint32_t count = 0;
  uint32_t columns = 1;
  uint32_t rows = 1;          ///< The number of rows in one slice.
  uint32_t slicesAcross = 1;  ///< The number of slices side by side. Further ones go below.
  Point sliceGap;

  [[nodiscard]] uint32_t slices() const { return divideRoundingUp(count, columns * rows); }
  [[nodiscard]] Point size() const;
  [[nodiscard]] Rect bounds() const { return {origin.x, origin.y, size().x, size().y}; }
  [[nodiscard]] uint32_t slotOf(uint32_t slice, uint32_t column, uint32_t row) const {
    return (slice * rows + row) * columns + column;
  }
  [[nodiscard]] Rect boxOf(uint32_t slot) const;
  /// Returns the slot of the box at a point, or nothing if the point is in a gap or outside.
  [[nodiscard]] std::optional<uint32_t> slotAt(Point point) const;
  /// Returns the lattice as the lens moves and scales it.
  [[nodiscard]] Lattice through(const Lens& lens) const;
  /// Returns a patch for each slice that overlaps the view.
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

/// A bracket above the cells that only one pass of a loop accesses, from `first` to `last` inclusive.
struct PassBracket {
  uint32_t pass = 0;
  int64_t first = 0;
  int64_t last = 0;
};

/// One array in the picture. Its lattice may have ghosts at either end: slots outside the array, which show accesses
/// that are out of bounds.
struct ArrayBox {
  enum class Shows : uint8_t {
    Now,       ///< The values at the current step.
    Final,     ///< A copy with the values at the end of the launch.
    Expected,  ///< A copy with the values that the kernel should give.
  };

  replay::ArrayKey key;
  const Array* array = nullptr;
  Shows shows = Shows::Now;
  std::string title;  ///< The array's name. It is empty for a copy.
  std::string note;   ///< Fainter text after the title, such as the type.
  Rect label;
  Lattice cells;
  uint32_t ghostsBefore = 0;
  uint32_t ghostsAfter = 0;
  bool indexed = false;  ///< There is room above each row for the cells' indices.
  std::vector<PassBracket> brackets;
  std::optional<replay::ImageShape> image;  ///< If the array is drawn as an image, each slot is a pixel.

  /// Returns a cell's slot. A cell far out of bounds goes to the outermost ghost.
  [[nodiscard]] uint32_t slotOf(int64_t cell) const {
    const int64_t place = image ? image->pixelOf(cell) : cell;
    return static_cast<uint32_t>(std::clamp<int64_t>(place + ghostsBefore, 0, std::max(cells.count, 1U) - 1));
  }
  /// Returns a slot's cell, or that of its pixel's first channel.
  [[nodiscard]] int64_t cellOf(uint32_t slot) const { return image ? cellOfPixel(slot) : int64_t{slot} - ghostsBefore; }
  [[nodiscard]] bool isGhost(uint32_t slot) const { return slot < ghostsBefore || slot >= cells.count - ghostsAfter; }
  /// Returns the box as the lens moves and scales it.
  [[nodiscard]] ArrayBox through(const Lens& lens) const;
  /// Returns one block's copy of a shared array, as the lens moves and scales it.
  [[nodiscard]] ArrayBox inBlock(uint32_t block, const Lens& lens) const;

 private:
  [[nodiscard]] int64_t cellOfPixel(uint32_t slot) const;
};

/// The layout inside a block, relative to its corner. All blocks share it.
struct BlockBox {
  Rect label;
  Rect gate;  ///< Where a barrier is drawn.
  Lattice threads;
  std::vector<ArrayBox> shared;  ///< The shared arrays, with the keys of block 0's copies.
};

}  // namespace warpwalk::ui
