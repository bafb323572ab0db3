#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/text.hpp"
#include "ui/scene/sparse_painter.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostDrawnNodes = 24;
constexpr float kNodeRadius = 21;

/// Returns the nodes to draw, ascending: all of a small graph, or those that are fewest edges from one node.
std::vector<uint32_t> nodesAround(const replay::SparseMatrix& graph, uint32_t centre) {
  std::vector<uint32_t> nodes{centre};
  if (graph.rowCount() <= kMostDrawnNodes) {
    nodes.resize(graph.rowCount());
    std::iota(nodes.begin(), nodes.end(), 0);
    return nodes;
  }

  for (size_t next = 0; next < nodes.size(); ++next) {
    const uint32_t end = graph.starts[nodes[next] + 1];
    for (uint32_t entry = graph.starts[nodes[next]]; entry < end && nodes.size() < kMostDrawnNodes; ++entry) {
      if (std::ranges::count(nodes, graph.columnOf[entry]) == 0) nodes.push_back(graph.columnOf[entry]);
    }
  }
  std::ranges::sort(nodes);
  return nodes;
}

Point unitAlong(Point vector) { return vector * (1 / std::max(std::hypot(vector.x, vector.y), 1e-3F)); }

/// Returns a curve between two nodes. It bends towards the middle of the ring, to miss the nodes in between, and a
/// little to one side, to miss an edge that comes back. From a node to itself, it is a small loop.
std::array<Point, 4> edgeCurve(Point from, Point to, Point middle) {
  if (from == to) {
    const Point inward = unitAlong(middle - from);
    const Point side{-inward.y, inward.x};
    return {from + unitAlong(inward + side * 0.5F) * kNodeRadius, from + inward * 58 + side * 26,
            from + inward * 58 - side * 26, from + unitAlong(inward - side * 0.5F) * kNodeRadius};
  }
  const Point way = unitAlong(to - from);
  const Point halfway = (from + to) * 0.5F;
  const Point bend = halfway + (middle - halfway) * 0.3F + Point{-way.y, way.x} * 12;
  const Point start = from + unitAlong(bend - from) * kNodeRadius;
  const Point end = to + unitAlong(bend - to) * (kNodeRadius + 1);
  return {start, start + (bend - start) * 0.67F, end + (bend - end) * 0.67F, end};
}

/// Draws the edges between the placed nodes. Those that are read in this step, or leave the selected node, come last.
void paintEdges(const SparseScene& scene, const std::map<uint32_t, Point>& places, Point middle) {
  const replay::SparseMatrix& graph = scene.matrix;
  const Theme& theme = scene.canvas.theme;
  for (const bool wantsBold : {false, true}) {
    for (const auto& [node, from] : places) {
      for (uint32_t entry = graph.starts[node]; entry < graph.starts[node + 1]; ++entry) {
        const auto to = places.find(graph.columnOf[entry]);
        if (to == places.end()) continue;
        const replay::Touch* touch = scene.latestTouchOfEntry(entry);
        const bool now = touch != nullptr && touch->step == scene.step;
        if ((now || node == scene.row) != wantsBold) continue;

        Colour colour = touch == nullptr ? theme.line : faded(theme.ofBlock(touch->thread.block), now ? 1 : 0.55F);
        if (node == scene.row && !now) colour = theme.text;
        scene.canvas.arrow(edgeCurve(from, to->second, middle), 1, colour, wantsBold ? 2.6F : 1.4F, 10);
      }
    }
  }
}

/// Draws a node with its number, and outside the ring, its value in the gathered buffer.
void paintNode(const SparseScene& scene, uint32_t node, Point place, Point middle) {
  const Canvas& canvas = scene.canvas;
  const replay::SparseMatrix& graph = scene.matrix;
  const CellId cell{graph.gathered, static_cast<int64_t>(node * graph.gatheredCells)};
  const replay::Touch* touch = scene.latestTouch(cell);
  if (node == scene.row) canvas.surface().circle(place, kNodeRadius + 3, canvas.theme.text);
  canvas.surface().circle(place, kNodeRadius, scene.colourOf(touch));
  canvas.textIfFits(Rect{place.x, place.y}.inset(1 - kNodeRadius), fmt::to_string(node),
                    {Face::BoldCode, kBodyText, scene.inkOn(touch), Align::Centre}, kMarginDigits);
  if (graph.gatheredCells != 1) return;

  const Point outward = unitAlong(place - middle);
  const Point label = place + Point{outward.x * (kNodeRadius + 28), outward.y * (kNodeRadius + 14)};
  canvas.textIfFits(Rect{label.x, label.y}.inset(-28, -10), scene.textOf(cell),
                    {Face::Code, kBodyText, canvas.theme.text, Align::Centre, TextRole::CellValue}, kShrunkDigits);
}

}  // namespace

std::optional<uint32_t> drawSparseGraph(const SparseScene& scene, Rect room) {
  const Canvas& canvas = scene.canvas;
  const replay::SparseMatrix& graph = scene.matrix;
  const std::vector<uint32_t> nodes = nodesAround(graph, scene.row.value_or(0));
  if (nodes.size() < graph.rowCount()) {
    canvas.text(room.takeBottom(22),
                fmt::format("These are the {} nearest to node {}, and the edges between them. Click one to move there.",
                            counted(nodes.size(), "node"), scene.row.value_or(0)),
                {Face::Plain, kNoteText, canvas.theme.warning, Align::Centre}, kShrunkText);
  }

  const Point middle = room.centre();
  const float radiusY = std::max(room.height / 2 - kNodeRadius - 26, 1.0F);
  const float radiusX = std::clamp(room.width / 2 - kNodeRadius - 58, 1.0F, 1.6F * radiusY);
  std::map<uint32_t, Point> places;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const float angle = 2 * std::numbers::pi_v<float> * real(i) / real(nodes.size());
    places[nodes[i]] = middle + Point{radiusX * std::sin(angle), -radiusY * std::cos(angle)};
  }

  paintEdges(scene, places, middle);
  std::optional<uint32_t> clicked;
  for (const auto& [node, place] : places) {
    paintNode(scene, node, place, middle);
    const Rect rect = Rect{place.x, place.y}.inset(-kNodeRadius);
    if (canvas.control(rect, fmt::format("node {}", node)).clicked) clicked = node;
  }
  return clicked;
}

}  // namespace warpwalk::ui
