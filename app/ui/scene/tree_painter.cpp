#include "ui/scene/tree_painter.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "ui/scene/scene_boxes.hpp"

namespace warpwalk::ui {
namespace {

using Kind = replay::ValueTree::Node::Kind;

constexpr float kTallestNode = 46;
constexpr float kLeastResultWidth = 96;
/// Of nodes or rows that are fewer pixels apart than this, only one is drawn.
constexpr float kFinest = 2.5F;
/// A narrower node is a plain patch of colour.
constexpr float kLeastOutlinedWidth = 6;
/// From this height on, a node has its name above its value.
constexpr float kLeastTwoLineNode = 29;
/// Of a node with more sources, about this many edges are drawn, evenly spread.
constexpr size_t kMostEdgesOfANode = 64;
/// How much of its block's colour a node keeps after its step.
constexpr float kMadeTint = 0.45F;
/// A node appears when the animation of its edges has come this far.
constexpr float kArrivalProgress = 0.85F;

/// Whether a node is a value that a thread computed, and is named after that thread. Other nodes are named by their
/// labels.
bool isComputed(Kind kind) { return kind == Kind::Made || kind == Kind::Plain; }
/// Whether a node is drawn as a filled box. The others are drawn as outlined inputs.
bool isFilled(Kind kind) { return isComputed(kind) || kind == Kind::Result; }

float nodeRounding(Rect rect) { return std::min(rect.width, rect.height) / 6; }

Colour colourOfNode(const Theme& theme, const replay::ValueTree::Node& node) {
  if (node.kind == Kind::Unset || node.kind == Kind::Skipped) return theme.bad;
  if (node.kind == Kind::Unknown) return theme.warning;
  return theme.ofBlock(node.thread.block);
}

/// Returns a row's label. `lastNode` is its rightmost node.
std::string nameOfRow(const TreeLayout::Row& row, const replay::ValueTree::Node& lastNode) {
  if (lastNode.kind == Kind::Result) return "result";
  if (row.number > 0) return fmt::format("round {}", row.number);
  return lastNode.kind == Kind::Plain ? "sets" : "reads";
}

/// Draws the placeholder of a thread that is idle, or with `atWork`, of one that works on another value.
void paintPlaceholder(const Canvas& canvas, Rect rect, bool atWork) {
  if (atWork) {
    canvas.outline(rect, canvas.theme.line, nodeRounding(rect));
  } else {
    canvas.fill(rect, canvas.theme.control, nodeRounding(rect));
  }
}

void paintInput(const Canvas& canvas, Rect rect, Colour colour) {
  const Theme& theme = canvas.theme;
  if (rect.width < kLeastOutlinedWidth) return canvas.fill(rect, mix(theme.well, colour, 0.6F));
  canvas.fill(rect, theme.well);
  canvas.outline(rect, colour, 0, 1.3F);
}

}  // namespace

TreePainter::TreePainter(const Canvas& canvas, const Walk& walk, const replay::ValueTree& tree,
                         const TreeLayout& layout, Lens lens, Rect view)
    : canvas_(canvas), walk_(walk), tree_(tree), layout_(layout), lens_(lens), view_(view) {
  // The rows are multiples of the stride, so that the same ones are drawn while the view moves.
  const auto stride = static_cast<size_t>(std::ceil(kFinest / lens.scale.y));
  const auto firstInView = static_cast<size_t>(std::max(lens.back(view.corner()).y, 0.0F));
  for (size_t row = firstInView / stride * stride; row + 1 < layout.rows.size(); row += stride) {
    if (lens(Point{0, real(row)}).y >= view.bottom()) break;
    rows_.push_back(row);
  }
  rows_.push_back(layout.rows.size() - 1);
}

uint32_t TreePainter::stepOf(uint32_t index) const {
  const replay::ValueTree::Node& node = tree_.nodes[index];
  const replay::Replay& replay = *walk_.replay();
  if (node.event == kNone || node.launch < replay.launchIndex()) return 0;
  return node.launch > replay.launchIndex() ? kNone : replay.timeline().stepOf(node.thread, node.event);
}

bool TreePainter::hasArrived(uint32_t node) const {
  const uint32_t step = stepOf(node);
  if (step != walk_.step()) return step < walk_.step();
  return step == 0 || !isFilled(tree_.nodes[node].kind) || walk_.playback.progress() > kArrivalProgress;
}

std::string TreePainter::nameOfThread(uint32_t launch, ThreadId thread) const {
  return threadName(walk_.replay()->recording().launches[launch].launch.block, thread.thread);
}

Rect TreePainter::rectAt(TreeLayout::Span span, size_t row) const {
  // A node leaves part of its row's height to the edges, and is never much taller than it is wide.
  const Rect cell = lens_(Rect{span.x, real(row), span.width, 1});
  const float share = cell.height < 30 ? 0.74F : 0.64F;
  const float height = std::max(std::min({cell.height * share, kTallestNode, 2 * cell.width + 14}), 1.5F);
  return {cell.x, cell.centre().y - height / 2, cell.width < 1 ? kFinest : cell.width, height};
}

Rect TreePainter::rectOf(uint32_t node) const {
  const Rect rect = rectAt(layout_.spans[node], layout_.rowOf[node]);
  if (node + 1 < tree_.nodes.size()) return rect;

  // The result is always large enough to read, and stays within the tree's width.
  const float top = lens_(Point{0, real(layout_.rowOf[node])}).y + std::min(lens_.scale.y * 0.2F, 12.0F);
  const float width = std::max(rect.width, kLeastResultWidth);
  const Rect whole = lens_(Rect{0, 0, std::max(layout_.width, width), 0});
  const float x = std::clamp(rect.centre().x - width / 2, whole.x, std::max(whole.right() - width, whole.x));
  return {x, std::max(top, rect.y - 2), width, kTallestNode};
}

std::vector<uint32_t> TreePainter::nodesInView(size_t row) const {
  const std::vector<uint32_t>& all = layout_.rows[row].nodes;
  if (row + 1 == layout_.rows.size()) return all;
  const auto rightOf = [&](uint32_t node) {
    return lens_(Point{layout_.spans[node].x + layout_.spans[node].width, 0}).x;
  };

  std::vector<uint32_t> nodes;
  auto next = std::ranges::lower_bound(all, view_.x, {}, rightOf);
  while (next != all.end() && rectOf(*next).x < view_.right()) {
    nodes.push_back(*next);
    next = std::ranges::lower_bound(next + 1, all.end(), rightOf(*next) + kFinest, {}, rightOf);
  }
  return nodes;
}

void TreePainter::paintOtherThreads(size_t index) const {
  const TreeLayout::Row& row = layout_.rows[index];
  if (row.number == 0) return;
  const std::vector<TreeLayout::Column>& columns = layout_.columns.at(row.launch);
  const auto rightOf = [&](const TreeLayout::Column& column) {
    return lens_(Point{column.span.x + column.span.width, 0}).x;
  };
  const auto threadOf = [&](uint32_t node) { return tree_.nodes[node].thread; };

  // The columns are thinned out in the same way as the nodes.
  for (auto next = std::ranges::lower_bound(columns, view_.x, {}, rightOf); next != columns.end();
       next = std::ranges::lower_bound(next + 1, columns.end(), rightOf(*next) + kFinest, {}, rightOf)) {
    const Rect rect = rectAt(next->span, index);
    if (rect.x > view_.right()) break;
    if (std::ranges::binary_search(row.nodes, next->thread, {}, threadOf)) continue;

    const bool atWork = tree_.isAtWork(row.launch, row.round, next->thread);
    if (atWork && rect.width < kLeastOutlinedWidth) continue;
    paintPlaceholder(canvas_, rect, atWork);

    if (atWork || rect.height < kLeastNumberedHeight) continue;
    const TextStyle style{Face::Code, std::min(rect.height - 1, kCaptionText), canvas_.theme.faint, Align::Centre};
    canvas_.textIfFits(rect.inset(2, 0), nameOfThread(row.launch, next->thread), style, kShrunkDigits);
  }
}

bool TreePainter::isCrowded(size_t row) const {
  return lens_.scale.x * layout_.spans[layout_.rows[row].nodes[0]].width < 1 && row + 1 < layout_.rows.size();
}

void TreePainter::paintCount(size_t index) const {
  // A lower row has no room for text below its nodes.
  if (lens_.scale.y < 34) return;

  const TreeLayout::Row& row = layout_.rows[index];
  const auto made = static_cast<uint64_t>(
      std::ranges::count(row.nodes, Kind::Made, [&](uint32_t node) { return tree_.nodes[node].kind; }));
  const std::string text =
      made == 0 ? counted(row.nodes.size(), "value") + " to begin with"
                : fmt::format("{} made ({})", counted(made, "value"), tree_.nodes[row.nodes.back()].label);

  const Rect below{view_.x, rectOf(row.nodes[0]).bottom(), view_.width, 17};
  const Colour colour = isGrown(row.nodes[0]) ? canvas_.theme.text : canvas_.theme.faint;
  canvas_.text(below, text, {Face::Plain, kNoteText, colour, Align::Centre}, kShrunkText);
}

std::array<Point, 4> TreePainter::curveOfEdge(uint32_t from, uint32_t to) const {
  const Rect source = rectOf(from);
  const Rect target = rectOf(to);

  // An edge that skips rows in its own column bulges to the right, around whatever stands between.
  const bool straightDown = std::abs(source.centre().x - target.centre().x) < source.width / 2;
  if (straightDown && layout_.rowOf[to] > layout_.rowOf[from] + 1) {
    const Point start{source.right(), source.centre().y};
    const Point end{target.right() + 1, target.centre().y};
    const Point reach{std::min(source.width / 3, 16.0F), 0};
    return {start, start + reach, end + reach, end};
  }

  // Any other edge between rows ends on top of its target, a little towards the side that it comes from.
  if (layout_.rowOf[from] != layout_.rowOf[to]) {
    const Point start{source.centre().x, source.bottom()};
    const float shift = std::min(std::max((start.x - target.centre().x) / 6, -target.width / 4), target.width / 4);
    const Point end{target.centre().x + shift, target.y};
    const Point bend{0, std::min(end.y - start.y, lens_.scale.y) / 2};
    return {start, start + bend, end - bend, end};
  }

  // Within a row, an edge to the right-hand neighbour is straight.
  const float gap = target.x - source.right();
  if (gap > 0 && gap < source.width / 2) {
    return {source.centre(), source.centre(), source.centre(), Point{target.x + 1, target.centre().y}};
  }

  // Any other edge within a row arches over the nodes between.
  const Point rise{0, std::min(lens_.scale.y - source.height, 30.0F) * 0.7F};
  const Point start{source.centre().x, source.y};
  const Point end{target.centre().x - target.width / 3, target.y};
  return {start, start - rise, end - rise, end};
}

void TreePainter::paintEdge(uint32_t from, uint32_t to) const {
  // Lines between nodes that cannot be told apart would say nothing.
  if (isCrowded(layout_.rowOf[from]) && isCrowded(layout_.rowOf[to])) return;

  const uint32_t step = stepOf(to);
  const bool grown = step <= walk_.step();
  const float progress = step == walk_.step() && step > 0 ? walk_.playback.progress() : 1;

  const Rect source = rectOf(from);
  const float size = std::min(source.width, source.height);
  const bool tiny = size < kLeastOutlinedWidth;
  Colour colour = faded(canvas_.theme.line, 0.45F);
  if (grown) colour = faded(canvas_.theme.ofBlock(tree_.nodes[to].thread.block), tiny ? 0.4F : 0.85F);
  const float head = grown && size >= 14 ? 6 : 0;
  canvas_.arrow(curveOfEdge(from, to), progress, colour, tiny ? 1 : 1.7F, head);
}

Colour TreePainter::paintNodeBox(uint32_t index, Rect rect) const {
  const Theme& theme = canvas_.theme;
  const replay::ValueTree::Node& node = tree_.nodes[index];
  const Colour own = colourOfNode(theme, node);
  const bool arrived = hasArrived(index);
  if (!isFilled(node.kind)) {
    paintInput(canvas_, rect, arrived ? own : theme.line);
    return arrived ? theme.text : theme.faint;
  }

  if (!arrived) {
    const bool tiny = rect.width < kLeastOutlinedWidth;
    canvas_.fill(rect, tiny ? theme.line : theme.panel, nodeRounding(rect));
    if (!tiny) canvas_.dashedOutline(rect, theme.faint);
    return theme.faint;
  }

  // A node of this launch has its full colour during its own step, and the result keeps it afterwards.
  const bool madeInThisLaunch = node.event != kNone && node.launch == walk_.replay()->launchIndex();
  const bool bright = madeInThisLaunch && (node.kind == Kind::Result || stepOf(index) == walk_.step());
  canvas_.fill(rect, bright ? own : mix(theme.well, own, kMadeTint), nodeRounding(rect));
  return bright ? theme.ink : theme.text;
}

void TreePainter::paintNodeText(uint32_t index, Rect rect, Colour ink) const {
  const replay::ValueTree::Node& node = tree_.nodes[index];
  const std::string thread = nameOfThread(node.launch, node.thread);
  if (canvas_.log != nullptr) {
    canvas_.noteTarget(
        fmt::format("node {} in row {}", node.kind == Kind::Made ? thread : node.label, layout_.rowOf[index]), rect);
  }

  // An input has its value from the start.
  const bool known = node.value && (node.kind == Kind::Input || hasArrived(index));
  const auto valueText = [&](int digits) { return known ? node.value->roundedText(digits) : "?"; };
  const bool computed = isComputed(node.kind);
  Rect room = rect.inset(1.5F, 1);

  if (rect.height >= kLeastTwoLineNode) {
    // The name has a line of its own, and is shortened if it does not fit.
    const Rect top = room.takeTop(std::min(room.height * 0.42F, 17.0F));
    const TextStyle nameStyle{Face::Code, top.height, ink, Align::Centre};
    const std::string name = computed ? std::string(trim(thread + " " + node.label)) : node.label;
    if (!canvas_.textIfFits(top, name, nameStyle, kShrunkDigits)) {
      canvas_.textIfFits(top, computed ? thread : node.subscript, nameStyle, kShrunkDigits);
    }
  } else {
    // The name and the value share one line if both fit.
    const std::string name = computed ? thread + ": " : node.label + "=";
    const TextStyle lineStyle{Face::Code, std::min(room.height, kSecondaryText), ink, Align::Centre};
    if (canvas_.textIfFits(room, name + valueText(4), lineStyle, kIndexText)) return;
  }

  const TextStyle style{Face::BoldCode, std::min(room.height, kLeadText), ink, Align::Centre,
                        known ? TextRole::CellValue : TextRole::Words};
  for (const int digits : {4, 3, 2, 1}) {
    if (canvas_.textIfFits(room, valueText(digits), style, kShrunkDigits)) return;
  }
}

void TreePainter::paintNode(uint32_t index) const {
  const replay::ValueTree::Node& node = tree_.nodes[index];
  const Rect rect = rectOf(index);
  const Colour ink = paintNodeBox(index, rect);

  const ThreadId* selected = walk_.selectedThread();
  const bool inThisLaunch = node.event != kNone && node.launch == walk_.replay()->launchIndex();
  if (inThisLaunch && selected != nullptr && *selected == node.thread) {
    canvas_.outline(rect.inset(-1), canvas_.theme.text, nodeRounding(rect), 2);
  }

  if (rect.height >= 12 && rect.width >= 8) paintNodeText(index, rect, ink);
}

void TreePainter::paint() const {
  std::vector<uint32_t> nodes;
  for (const size_t row : rows_) std::ranges::copy(nodesInView(row), std::back_inserter(nodes));
  for (const size_t row : rows_) paintOtherThreads(row);

  // Each node draws the edges from its sources, and the edge to its first user if that is out of view.
  for (const uint32_t node : nodes) {
    const std::vector<uint32_t>& sources = tree_.nodes[node].sources;
    for (size_t i = 0; i < sources.size(); i += 1 + sources.size() / kMostEdgesOfANode) paintEdge(sources[i], node);
    const uint32_t user = layout_.firstUser[node];
    if (user != kNone && !rectOf(user).overlaps(view_)) paintEdge(node, user);
  }

  for (const uint32_t node : nodes) paintNode(node);
  for (const size_t row : rows_) {
    if (isCrowded(row)) paintCount(row);
  }
}

void TreePainter::paintRowLabels(Rect margin) const {
  const Theme& theme = canvas_.theme;
  const bool severalLaunches = layout_.columns.size() > 1;
  float previousBottom = -FLT_MAX;
  for (const size_t index : rows_) {
    const TreeLayout::Row& row = layout_.rows[index];
    if (severalLaunches && index > 0 && row.launch != layout_.rows[index - 1].launch) {
      const float y = lens_(Point{0, real(index)}).y;
      canvas_.line({margin.x, y}, {view_.right(), y}, theme.line);
    }

    // A label that would overlap the previous one is left out.
    const uint32_t last = row.nodes.back();
    const replay::ValueTree::Node& node = tree_.nodes[last];
    const bool twoLines = lens_.scale.y >= 33 || node.kind == Kind::Result;
    Rect rect = margin;
    rect.height = twoLines ? 32 : 15;
    rect.y = rectOf(last).centre().y - rect.height / 2;
    if (rect.y < previousBottom) continue;
    previousBottom = rect.bottom();

    Colour colour = isGrown(last) ? theme.soft : theme.faint;
    if (stepOf(last) == walk_.step()) colour = theme.text;
    const TextStyle nameStyle{Face::Bold, twoLines ? kNoteText : kLabelText, colour};
    canvas_.text(rect.takeTop(twoLines ? 17 : 15), nameOfRow(row, node), nameStyle, kShrunkDigits);

    if (!twoLines || node.event == kNone) continue;
    const std::string where =
        severalLaunches ? fmt::format("launch {}", row.launch) : fmt::format("line {}", node.line.line);
    canvas_.text(rect, where, {Face::Plain, kLabelText, theme.faint}, kShrunkDigits);
  }
}

std::optional<uint32_t> TreePainter::nodeAt(Point point) const {
  for (const size_t row : rows_) {
    const Rect wholeRow = rectOf(layout_.rows[row].nodes[0]).inset(-1e6F, 0);
    if (!wholeRow.contains(point)) continue;
    for (const uint32_t node : nodesInView(row)) {
      if (rectOf(node).atLeast(4).contains(point)) return node;
    }
  }
  return std::nullopt;
}

void paintTreeLegend(const Canvas& canvas, Rect rect) {
  const Theme& theme = canvas.theme;
  canvas.legendEntry(rect, "input", [&](Rect box) { paintInput(canvas, box, theme.blocks[0]); });
  canvas.legendEntry(rect, mix(theme.well, theme.blocks[0], kMadeTint), "made by that thread");
  canvas.legendEntry(rect, "still to come", [&](Rect box) { canvas.dashedOutline(box, theme.faint); });
  canvas.legendEntry(rect, "idle thread", [&](Rect box) { paintPlaceholder(canvas, box, false); });
  canvas.legendEntry(rect, "works on another value", [&](Rect box) { paintPlaceholder(canvas, box, true); });
}

}  // namespace warpwalk::ui
