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
  /// Names the rows, in a margin beside the view.
  void paintRowLabels(Rect margin) const;
  [[nodiscard]] std::optional<uint32_t> nodeAt(Point point) const;
  /// Returns the step of the walk's launch that makes a node. It is 0 for a node of an earlier launch, and kNone for
  /// one of a later launch.
  [[nodiscard]] uint32_t stepOf(uint32_t node) const;

 private:
  /// Returns the box on the screen of a node that has this span and row.
  [[nodiscard]] Rect rectAt(TreeLayout::Span span, size_t row) const;
  [[nodiscard]] Rect rectOf(uint32_t node) const;
  /// Whether the walk has reached the step that makes a node.
  [[nodiscard]] bool isGrown(uint32_t node) const { return stepOf(node) <= walk_.step(); }
  /// Whether a node is grown, and the animation of the edges into it has nearly ended.
  [[nodiscard]] bool hasArrived(uint32_t node) const;
  /// Returns the nodes of a row that are in view, thinned out where they are too close to tell apart.
  [[nodiscard]] std::vector<uint32_t> nodesInView(size_t row) const;
  /// Whether a row's nodes are too narrow to see, so that only their number can be given.
  [[nodiscard]] bool isCrowded(size_t row) const;
  [[nodiscard]] std::string nameOfThread(uint32_t launch, ThreadId thread) const;
  /// Returns the control points of the curve between two nodes.
  [[nodiscard]] std::array<Point, 4> curveOfEdge(uint32_t from, uint32_t to) const;

  /// Says below a crowded row how many values it has.
  void paintCount(size_t index) const;
  /// Draws a placeholder in a row for each thread that has no node there.
  void paintOtherThreads(size_t index) const;
  void paintEdge(uint32_t from, uint32_t to) const;
  void paintNode(uint32_t index) const;
  /// Draws a node's box, and returns the colour for text on it.
  [[nodiscard]] Colour paintNodeBox(uint32_t index, Rect rect) const;
  void paintNodeText(uint32_t index, Rect rect, Colour ink) const;

  const Canvas& canvas_;
  const Walk& walk_;
  const replay::ValueTree& tree_;
  const TreeLayout& layout_;
  Lens lens_;
  Rect view_;
  std::vector<size_t> rows_;  ///< The rows in view, thinned out where they are too close, and the result's row.
};

void paintTreeLegend(const Canvas& canvas, Rect rect);

}  // namespace warpwalk::ui
