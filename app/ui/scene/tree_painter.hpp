#pragma once

#include "ui/scene/tree_layout.hpp"
#include "ui/state/walk.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// Draws a tree as far as it has grown at the walk's step.
class TreePainter {
 public:
  /// `lens` takes a TreeLayout's spans and rows to the screen.
  TreePainter(const Canvas& canvas, const Walk& walk, const replay::ValueTree& tree, const TreeLayout& layout,
              Lens lens, Rect view);

  void paint() const;
  /// Into a margin beside the view.
  void paintRowLabels(Rect margin) const;
  [[nodiscard]] std::optional<uint32_t> nodeAt(Point point) const;
  /// The step of the walk's launch that makes a node; 0 for an earlier launch's, and kNone for a later one's.
  [[nodiscard]] uint32_t stepOf(uint32_t node) const;

 private:
  [[nodiscard]] Rect rectAt(TreeLayout::Span span, size_t row) const;
  [[nodiscard]] Rect rectOf(uint32_t node) const;
  [[nodiscard]] bool isGrown(uint32_t node) const { return stepOf(node) <= walk_.step(); }
  /// Those of a row that are in view, thinned out where they are too close to tell apart.
  [[nodiscard]] std::vector<uint32_t> nodesInView(size_t row) const;
  /// Whether its nodes are too narrow to see, so that only their number can be given.
  [[nodiscard]] bool isCrowded(size_t row) const;
  void paintCount(size_t row) const;
  void paintOthers(size_t row) const;
  void paintEdge(uint32_t from, uint32_t to) const;
  void paintNode(uint32_t index) const;

  const Canvas& canvas_;
  const Walk& walk_;
  const replay::ValueTree& tree_;
  const TreeLayout& layout_;
  Lens lens_;
  Rect view_;
  std::vector<size_t> rows_;  ///< In view, thinned out likewise.
};

void paintTreeLegend(const Canvas& canvas, Rect rect);

}  // namespace warpwalk::ui
