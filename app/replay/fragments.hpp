#pragma once

#include "replay/flow/value_tree.hpp"
#include "replay/replay.hpp"
#include "trace/collective/matrix.hpp"

namespace warpwalk::replay {

/// One matrix, as the lanes of a warp hold it at a matrix instruction.
struct HeldMatrix {
  struct Cell {
    FragmentLayout::Holder holder;
    std::optional<Value> value;  ///< Absent if the lane was not there, or its access was skipped.
    std::string place;           ///< For a load or a store, the element in memory, such as "a[3][17]".
  };

  [[nodiscard]] const Cell& at(MatrixCell cell) const { return cells[size_t{cell.row} * columns + cell.column]; }

  std::string name;  ///< Such as "A", or "Matrix 2" for an `ldmatrix`.
  uint32_t rows = 0;
  uint32_t columns = 0;
  MatrixCell run;           ///< How many rows and columns one lane's neighbouring cells take.
  std::vector<Cell> cells;  ///< Row after row.
};

/// What one warp holds at one matrix instruction.
struct FragmentPicture {
  std::string headline;  ///< What the instruction does, as a sentence.
  bool isProduct = false;
  bool isWmma = false;
  LaneMask lanes = 0;                ///< The lanes that took part.
  std::vector<HeldMatrix> matrices;  ///< For a product, A, B, C and D.
};

/// Returns the pieces at which the thread's warp meets for a matrix instruction, in order.
std::vector<Piece> matrixPiecesOf(const Replay& replay, ThreadId thread);
/// Returns nothing unless the piece is one of those.
std::optional<FragmentPicture> fragmentsAt(const Replay& replay, const Piece& piece);

/// Names the matrix instruction at which this many threads meet, and says what it does.
std::string matrixStepWords(uint64_t threads, const Site& site);
/// Returns a further sentence such as " They are in row 1 of a and column 2 of b.", for a tree in which a tensor core
/// of the replay's launch works. It is empty for any other, and unless each array's inputs are in one row or column.
std::string rowsAndColumnsRemark(const Replay& replay, const ValueTree& tree);

}  // namespace warpwalk::replay
