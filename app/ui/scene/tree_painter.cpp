#include "ui/scene/tree_painter.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::ui {
namespace {

using Kind = replay::ValueTree::Node::Kind;

constexpr float kTallestNode = 46;
constexpr float kLeastResultWidth = 96;
constexpr float kFinest = 2.5F;
constexpr size_t kMostEdgesOfANode = 64;

void paintIdle(const Canvas& canvas, Rect rect, bool atWork) {
  const Theme& theme = canvas.theme;
  const float rounding = std::min(rect.width, rect.height) / 6;
  atWork ? canvas.outline(rect, theme.line, rounding) : canvas.fill(rect, theme.control, rounding);
}

void paintInput(const Canvas& canvas, Rect rect, Colour colour) {
  const Theme& theme = canvas.theme;
  canvas.fill(rect, rect.width < 6 ? mix(theme.well, colour, 0.6F) : theme.well);
  if (rect.width >= 6) canvas.outline(rect, colour, 0, 1.3F);
}

}  // namespace

TreePainter::TreePainter(const Canvas& canvas, const Walk& walk, const replay::ValueTree& tree,
                         const TreeLayout& layout, Lens lens, Rect view)
    : canvas_(canvas), walk_(walk), tree_(tree), layout_(layout), lens_(lens), view_(view) {
  const auto stride = static_cast<size_t>(std::ceil(kFinest / lens.scale.y));
  const auto first = static_cast<size_t>(std::max(lens.back(view.corner()).y, 0.0F));
  for (size_t row = first / stride * stride;
       row + 1 < layout.rows.size() && lens(Point{0, real(row)}).y < view.bottom(); row += stride) {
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

Rect TreePainter::rectAt(TreeLayout::Span span, size_t row) const {
  const Rect cell = lens_(Rect{span.x, real(row), span.width, 1});
  const float height =
      std::max(std::min({cell.height * (cell.height < 30 ? 0.74F : 0.64F), kTallestNode, 2 * cell.width + 14}), 1.5F);
  return {cell.x, cell.centre().y - height / 2, cell.width < 1 ? kFinest : cell.width, height};
}

Rect TreePainter::rectOf(uint32_t node) const {
  Rect rect = rectAt(layout_.spans[node], layout_.rowOf[node]);
  if (node + 1 < tree_.nodes.size()) return rect;
  const float top = lens_(Point{0, real(layout_.rowOf[node])}).y + std::min(lens_.scale.y * 0.2F, 12.0F);
  const float width = std::max(rect.width, kLeastResultWidth);
  const Rect whole = lens_(Rect{0, 0, std::max(layout_.width, width), 0});
  return {std::clamp(rect.centre().x - width / 2, whole.x, std::max(whole.right() - width, whole.x)),
          std::max(top, rect.y - 2), width, kTallestNode};
}

std::vector<uint32_t> TreePainter::nodesInView(size_t row) const {
  const std::vector<uint32_t>& all = layout_.rows[row].nodes;
  if (row + 1 == layout_.rows.size()) return all;
  const auto rightOf = [&](uint32_t node) {
    return lens_(Point{layout_.spans[node].x + layout_.spans[node].width, 0}).x;
  };
  std::vector<uint32_t> nodes;
  for (auto next = std::ranges::lower_bound(all, view_.x, {}, rightOf);
       next != all.end() && rectOf(*next).x < view_.right();
       next = std::ranges::lower_bound(next + 1, all.end(), rightOf(*next) + kFinest, {}, rightOf)) {
    nodes.push_back(*next);
  }
  return nodes;
}

void TreePainter::paintOthers(size_t index) const {
  const TreeLayout::Row& row = layout_.rows[index];
  if (row.number == 0) return;
  const std::vector<TreeLayout::Column>& columns = layout_.columns.at(row.launch);
  const auto rightOf = [&](const TreeLayout::Column& column) {
    return lens_(Point{column.span.x + column.span.width, 0}).x;
  };
  for (auto next = std::ranges::lower_bound(columns, view_.x, {}, rightOf); next != columns.end();
       next = std::ranges::lower_bound(next + 1, columns.end(), rightOf(*next) + kFinest, {}, rightOf)) {
    const Rect rect = rectAt(next->span, index);
    if (rect.x > view_.right()) break;
    const auto threadOf = [&](uint32_t node) { return tree_.nodes[node].thread; };
    const bool atWork = tree_.isAtWork(row.launch, row.round, next->thread);
    if (std::ranges::binary_search(row.nodes, next->thread, {}, threadOf) || (atWork && rect.width < 6)) continue;
    paintIdle(canvas_, rect, atWork);
    if (atWork || rect.height < 13) continue;
    const Dim3 block = walk_.replay()->recording().launches[row.launch].launch.block;
    canvas_.textIfFits(rect.inset(2, 0), threadName(block, next->thread.thread),
                       {Face::Code, std::min(rect.height - 1, kCaptionText), canvas_.theme.faint, Align::Centre},
                       kShrunkDigits);
  }
}

bool TreePainter::isCrowded(size_t row) const {
  return lens_.scale.x * layout_.spans[layout_.rows[row].nodes[0]].width < 1 && row + 1 < layout_.rows.size();
}

void TreePainter::paintCount(size_t index) const {
  const TreeLayout::Row& row = layout_.rows[index];
  const float top = rectOf(row.nodes[0]).bottom();
  const auto made = static_cast<uint64_t>(
      std::ranges::count(row.nodes, Kind::Made, [&](uint32_t node) { return tree_.nodes[node].kind; }));
  const std::string text =
      made == 0 ? counted(row.nodes.size(), "value") + " to begin with"
                : fmt::format("{} made ({})", counted(made, "value"), tree_.nodes[row.nodes.back()].label);
  if (lens_.scale.y >= 34) {
    canvas_.text(
        {view_.x, top, view_.width, 17}, text,
        {Face::Plain, kNoteText, isGrown(row.nodes[0]) ? canvas_.theme.text : canvas_.theme.faint, Align::Centre},
        kShrunkText);
  }
}

void TreePainter::paintEdge(uint32_t from, uint32_t to) const {
  // Lines between nodes that cannot be told apart would say nothing.
  if (isCrowded(layout_.rowOf[from]) && isCrowded(layout_.rowOf[to])) return;
  const Rect source = rectOf(from);
  const Rect target = rectOf(to);
  const uint32_t step = stepOf(to);
  const bool grown = step <= walk_.step();
  const float progress = step == walk_.step() && step > 0 ? walk_.playback.progress() : 1;
  const float size = std::min(source.width, source.height);
  const Colour colour = grown ? faded(canvas_.theme.ofBlock(tree_.nodes[to].thread.block), size < 6 ? 0.4F : 0.85F)
                              : faded(canvas_.theme.line, 0.45F);
  std::array<Point, 4> curve{};
  const bool straightDown = std::abs(source.centre().x - target.centre().x) < source.width / 2;
  if (straightDown && layout_.rowOf[to] > layout_.rowOf[from] + 1) {
    // Round whatever stands between them.
    const Point start{source.right(), source.centre().y};
    const Point end{target.right() + 1, target.centre().y};
    const Point reach{std::min(source.width / 3, 16.0F), 0};
    curve = {start, start + reach, end + reach, end};
  } else if (layout_.rowOf[from] != layout_.rowOf[to]) {
    const Point start{source.centre().x, source.bottom()};
    const Point end{
        target.centre().x + std::min(std::max((start.x - target.centre().x) / 6, -target.width / 4), target.width / 4),
        target.y};
    const float bend = std::min(end.y - start.y, lens_.scale.y) / 2;
    curve = {start, start + Point{0, bend}, end - Point{0, bend}, end};
  } else if (const float gap = target.x - source.right(); gap > 0 && gap < source.width / 2) {
    curve = {source.centre(), source.centre(), source.centre(), {target.x + 1, target.centre().y}};
  } else {
    // Over the nodes between them.
    const Point rise{0, std::min(lens_.scale.y - source.height, 30.0F) * 0.7F};
    const Point start{source.centre().x, source.y};
    const Point end{target.centre().x - target.width / 3, target.y};
    curve = {start, start - rise, end - rise, end};
  }
  canvas_.arrow(curve, progress, colour, size < 6 ? 1 : 1.7F, grown && size >= 14 ? 6 : 0);
}

void TreePainter::paintNode(uint32_t index) const {
  const Theme& theme = canvas_.theme;
  const replay::ValueTree::Node& node = tree_.nodes[index];
  const Rect rect = rectOf(index);
  const uint32_t step = stepOf(index);
  const bool made = node.kind == Kind::Made || node.kind == Kind::Plain || node.kind == Kind::Result;
  const bool arrived =
      step < walk_.step() || (step == walk_.step() && (step == 0 || !made || walk_.playback.progress() > 0.85F));
  const bool faulty = node.kind == Kind::Unset || node.kind == Kind::Skipped;
  const Colour own = faulty ? theme.bad : node.kind == Kind::Unknown ? theme.warning : theme.ofBlock(node.thread.block);
  const bool bright = made && arrived && node.event != kNone && (step == walk_.step() || node.kind == Kind::Result) &&
                      (step > 0 || node.launch == walk_.replay()->launchIndex());
  const float rounding = std::min(rect.width, rect.height) / 6;
  if (!made) {
    paintInput(canvas_, rect, arrived ? own : theme.line);
  } else {
    canvas_.fill(rect,
                 bright           ? own
                 : arrived        ? mix(theme.well, own, 0.45F)
                 : rect.width < 6 ? theme.line
                                  : theme.panel,
                 rounding);
    if (!arrived && rect.width >= 6) canvas_.dashedOutline(rect, theme.faint);
  }
  const ThreadId* selected = walk_.selectedThread();
  if (selected != nullptr && *selected == node.thread && node.launch == walk_.replay()->launchIndex() &&
      node.event != kNone) {
    canvas_.outline(rect.inset(-1), theme.text, rounding, 2);
  }
  if (rect.height < 12 || rect.width < 8) return;

  const Dim3 block = walk_.replay()->recording().launches[node.launch].launch.block;
  const std::string who = threadName(block, node.thread.thread);
  const Colour ink = bright ? theme.ink : arrived ? theme.text : theme.faint;
  Rect room = rect.inset(1.5F, 1);
  if (canvas_.log != nullptr) {
    canvas_.noteTarget(
        fmt::format("node {} in row {}", node.kind == Kind::Made ? who : node.label, layout_.rowOf[index]), rect);
  }
  if (rect.height >= 29) {
    const Rect top = room.takeTop(std::min(room.height * 0.42F, 17.0F));
    const TextStyle small{Face::Code, top.height, ink, Align::Centre};
    const size_t bracket = std::min(node.label.find('['), node.label.size());
    const bool named = node.kind != Kind::Made && node.kind != Kind::Plain;
    if (!canvas_.textIfFits(top, named ? node.label : trim(who + " " + node.label), small, kShrunkDigits)) {
      canvas_.textIfFits(top, named ? node.label.substr(bracket) : who, small, kShrunkDigits);
    }
  }
  // An input has its value from the start.
  const bool known = (arrived || node.kind == Kind::Input) && node.value;
  const TextStyle style{Face::BoldCode, std::min(room.height, kLeadText), ink, Align::Centre,
                        known ? TextRole::CellValue : TextRole::Words};
  const std::string name = node.kind == Kind::Made || node.kind == Kind::Plain ? who + ": " : node.label + "=";
  if (rect.height < 29 &&
      canvas_.textIfFits(room, name + (known ? node.value->roundedText(4) : "?"),
                         {Face::Code, std::min(room.height, kSecondaryText), ink, Align::Centre}, kIndexText)) {
    return;
  }
  for (int digits = 4;
       digits > 0 && !canvas_.textIfFits(room, known ? node.value->roundedText(digits) : "?", style, kShrunkDigits);) {
    --digits;
  }
}

void TreePainter::paint() const {
  std::vector<uint32_t> nodes;
  for (const size_t row : rows_) std::ranges::copy(nodesInView(row), std::back_inserter(nodes));
  for (const size_t row : rows_) paintOthers(row);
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
  const bool launches = layout_.columns.size() > 1;
  float free = -FLT_MAX;
  for (const size_t index : rows_) {
    const TreeLayout::Row& row = layout_.rows[index];
    const replay::ValueTree::Node& node = tree_.nodes[row.nodes.back()];
    const bool isResult = node.kind == Kind::Result;
    const bool twoLines = lens_.scale.y >= 33 || isResult;
    Rect rect = margin;
    rect.height = twoLines ? 32 : 15;
    rect.y = rectOf(row.nodes.back()).centre().y - rect.height / 2;
    if (launches && index > 0 && row.launch != layout_.rows[index - 1].launch) {
      const float y = lens_(Point{0, real(index)}).y;
      canvas_.line({margin.x, y}, {view_.right(), y}, theme.line);
    }
    if (rect.y < free) continue;
    free = rect.bottom();
    const std::string name = isResult                   ? "result"
                             : row.number > 0           ? fmt::format("round {}", row.number)
                             : node.kind == Kind::Plain ? "sets"
                                                        : "reads";
    const Colour colour = stepOf(row.nodes.back()) == walk_.step() ? theme.text
                          : isGrown(row.nodes.back())              ? theme.soft
                                                                   : theme.faint;
    canvas_.text(rect.takeTop(twoLines ? 17 : 15), name, {Face::Bold, twoLines ? kNoteText : kLabelText, colour},
                 kShrunkDigits);
    if (!twoLines || node.event == kNone) continue;
    canvas_.text(rect, launches ? fmt::format("launch {}", row.launch) : fmt::format("line {}", node.line.line),
                 {Face::Plain, kLabelText, theme.faint}, kShrunkDigits);
  }
}

std::optional<uint32_t> TreePainter::nodeAt(Point point) const {
  for (const size_t row : rows_) {
    if (!rectOf(layout_.rows[row].nodes[0]).inset(-1e6F, 0).contains(point)) continue;
    for (const uint32_t node : nodesInView(row)) {
      if (rectOf(node).atLeast(4).contains(point)) return node;
    }
  }
  return std::nullopt;
}

void paintTreeLegend(const Canvas& canvas, Rect rect) {
  const Theme& theme = canvas.theme;
  canvas.key(rect, "input", [&](Rect box) { paintInput(canvas, box, theme.blocks[0]); });
  canvas.key(rect, mix(theme.well, theme.blocks[0], 0.45F), "made by that thread");
  canvas.key(rect, "still to come", [&](Rect box) { canvas.dashedOutline(box, theme.faint); });
  canvas.key(rect, "idle thread", [&](Rect box) { paintIdle(canvas, box, false); });
  canvas.key(rect, "works on another value", [&](Rect box) { paintIdle(canvas, box, true); });
}

}  // namespace warpwalk::ui
