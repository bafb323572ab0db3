#pragma once

#include "replay/pictures/sparse_matrix.hpp"
#include "ui/scene/raster_builder.hpp"
#include "ui/widgets/canvas.hpp"

// Draws compressed sparse rows as the matrix or the graph that they describe.
namespace warpwalk::ui {

/// What both pictures are drawn from.
struct SparseScene {
  const Canvas& canvas;
  const replay::Replay& replay;
  const replay::SparseMatrix& matrix;
  uint32_t step = 0;
  std::optional<uint32_t> row;  ///< The row, or the node, that the user has selected.

  [[nodiscard]] const std::string& nameOf(replay::ArrayKey key) const {
    return replay.map().arrayInRange(key.range)->name;
  }
  /// Returns the latest access to a cell up to the step, or null if there is none.
  [[nodiscard]] const replay::Touch* latestTouch(CellId cell) const;
  /// Returns the latest access to an entry's column or value, or null if there is none.
  [[nodiscard]] const replay::Touch* latestTouchOfEntry(uint32_t entry) const;
  /// Returns the colour of something whose latest access this is: its block's, which is dimmed after its step.
  [[nodiscard]] Colour colourOf(const replay::Touch* touch) const;
  [[nodiscard]] Colour inkOn(const replay::Touch* touch) const;
  /// Returns the value of a cell in short, or "?" if it has none.
  [[nodiscard]] std::string textOf(CellId cell) const;
};

/// Draws the matrix with the offsets to its left, the gathered vector above it and the result to its right.
class SparseMatrixPainter {
 public:
  /// Returns the part of the room that the matrix itself takes.
  static Rect viewportIn(Rect room, const replay::SparseMatrix& matrix);

  /// `all` is where the whole matrix lies. It is larger than `viewport` if the user has zoomed in.
  void paint(const SparseScene& scene, Rect viewport, Rect all);

 private:
  /// Draws entries that are too small to be drawn one by one.
  void paintDensity(const SparseScene& scene, Rect viewport, Rect all);

  RasterTile tile_;
  std::shared_ptr<const Raster> raster_;  ///< It shows `tile_`.
};

/// Draws the nodes in a ring, with an arrow for each entry. Of a large graph, it draws the nodes that are nearest to
/// the selected one. Returns the node that was clicked, if any.
std::optional<uint32_t> drawSparseGraph(const SparseScene& scene, Rect room);

}  // namespace warpwalk::ui
