#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "replay/fragments.hpp"
#include "ui/scene/tree_painter.hpp"
#include "ui/state/running/block_recorder.hpp"
#include "ui/views/view_list.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using TreeNode = replay::ValueTree::Node;

constexpr float kTallestRow = 88;
constexpr float kWidestNode = 72;
constexpr float kResultHeight = 58;
constexpr size_t kMostNamedSources = 8;

/// Selects the cell, and makes it the subject of the tree in place of `subject`.
void explainCell(Walk& walk, Subject subject, CellId cell) {
  const replay::Replay& replay = *walk.replay();
  if (replay.map().arrayInRange(cell.array.range)->cellCount() == 0) return;
  walk.select(cell);
  // Shared memory belongs to the launch that is shown.
  walk.explain({cell.array.block == kNone ? subject.launch : replay.launchIndex(), cell});
}

/// Draws a button for each cell on the subject's page of its array, and arrows to the neighbouring pages.
void drawCellPager(const Frame& frame, Rect row, Subject subject) {
  const Canvas& canvas = frame.canvas;
  const Array& array = *frame.walk.replay()->map().arrayInRange(subject.cell.array.range);
  const auto count = static_cast<int64_t>(array.cellCount());
  const auto labelOf = [&](int64_t cell) {
    return cellName(array, cell).substr(array.shape.empty() ? 0 : array.name.size());
  };
  const auto goTo = [&](int64_t cell) { explainCell(frame.walk, subject, {subject.cell.array, cell}); };

  // The fields of the last element have the longest labels.
  float pitch = 0;
  for (int64_t cell = std::max<int64_t>(count - std::ssize(array.element.fields), 0); cell < count; ++cell) {
    pitch = std::max(pitch, std::min(canvas.widthOf(labelOf(cell), {Face::Plain, kCaptionText}) + 16, 300.0F));
  }
  const auto perPage = static_cast<int64_t>(std::max((row.width - 64) / pitch, 1.0F));
  const int64_t first = subject.cell.cell / perPage * perPage;

  if (first > 0 && canvas.button(row.takeLeft(28, kTightGap), "‹")) goTo(first - 1);
  for (int64_t cell = first; cell < std::min(first + perPage, count); ++cell) {
    if (canvas.button(row.takeLeft(pitch - 3, 3), labelOf(cell), cell == subject.cell.cell)) goTo(cell);
  }
  if (first + perPage < count && canvas.button(row.takeLeft(28), "›")) goTo(first + perPage);
}

/// Lets the user choose the array, and then the cell, that the tree explains.
void drawSubjectChoice(const Frame& frame, Rect row, Subject subject) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const replay::Replay& replay = *walk.replay();
  const uint32_t block = subject.cell.array.block != kNone ? subject.cell.array.block : walk.latestThread().block;
  const std::vector<replay::ArrayKey> keys = replay::arraysOf(replay, block);
  const auto current = static_cast<size_t>(std::ranges::find(keys, subject.cell.array) - keys.begin());
  if (current == keys.size()) return;

  const auto nameAt = [&](size_t index) { return replay.map().arrayInRange(keys[index].range)->name; };
  const auto list = [&] {
    Menu menu{.current = current};
    for (size_t index = 0; index < keys.size(); ++index) menu.items.push_back({nameAt(index)});
    return menu;
  };
  const Rect button = row.takeLeft(std::min(canvas.buttonWidth(nameAt(current)) + 8, 150.0F), kItemGap);
  if (const auto picked =
          drawChoice(canvas, button, "result", nameAt(current), list, "The array whose element to explain")) {
    explainCell(walk, subject, {keys[*picked], 0});
  }

  drawCellPager(frame, row, subject);
}

std::string summaryOf(const replay::ValueTree& tree, const TreeLayout& layout) {
  const TreeNode& result = tree.nodes.back();
  if (!result.value) return fmt::format("Nothing writes {}.", result.label);
  if (tree.writers.empty() && tree.complete) {
    return fmt::format("No thread writes {}: it keeps the value that it had.", result.label);
  }
  if (tree.writers.empty()) return fmt::format("The recording does not have the step that wrote {}.", result.label);

  const uint32_t rounds = std::ranges::max(layout.rows, {}, &TreeLayout::Row::number).number;
  const size_t inputs = tree.inputs().size();
  if (inputs == 0 && !tree.complete) {
    return fmt::format("The inputs of {} are in steps that were not kept.", result.label);
  }
  return fmt::format("{} comes from {}{}.{}", result.label, inputs == 0 ? "no input" : counted(inputs, "input"),
                     rounds == 0 ? "" : " in " + counted(rounds, "round"),
                     tree.complete ? "" : " More may be in blocks that were not kept.");
}

std::string valueTextOf(const TreeNode& node) { return node.value ? node.value->text() : "?"; }

/// Lists the values that the node was made from, or only counts them if there are many.
std::string sourcesText(const replay::ValueTree& tree, const TreeNode& node) {
  if (node.sources.size() > kMostNamedSources) return counted(node.sources.size(), "value");
  std::vector<std::string> values;
  for (const uint32_t source : node.sources) values.push_back(valueTextOf(tree.nodes[source]));
  return listed(values);
}

std::string describeNode(const replay::ValueTree& tree, const TreeNode& node) {
  const std::string value = valueTextOf(node);
  switch (node.kind) {
    case TreeNode::Kind::Made: return fmt::format("{}, from {} ({})", value, sourcesText(tree, node), node.label);
    case TreeNode::Kind::Plain: return value + ", made without any input";
    case TreeNode::Kind::Unset: return node.label + ", which nothing had written";
    case TreeNode::Kind::Skipped: return node.label + " is not there to be read, so this is no real value";
    case TreeNode::Kind::Unknown: return node.label + " = " + value + ", written where the recording does not show";
    default: return node.label + " = " + value;
  }
}

std::string tooltipOfNode(const Recording& recording, const replay::ValueTree& tree, const TreeNode& node) {
  if (node.event == kNone) return describeNode(tree, node);
  const Launch& launch = recording.launches[node.launch].launch;
  return fmt::format("{}\n{}, line {}. Click to go there.", describeNode(tree, node),
                     capitalised(launch.nameOf(node.thread)), node.line.line);
}

/// Shows how one result was made from the inputs.
class TreeView final : public View {
 public:
  TreeView(const Target& target, RunControl& runs)
      : View({.kind = ViewKind::Tree,
              .title = "Reduction tree",
              .hint = "How a result was made (2)",
              .panel = lesson::Panel::Tree,
              .digit = '2',
              .needs = ViewNeeds::Steps}),
        recorder_(target, runs) {}

  void draw(Frame& frame, const ViewRoom& room) override;
  Camera* camera() override { return &camera_; }

 private:
  /// What the layout depends on.
  struct LayoutKey {
    uint64_t version = 0;
    Subject subject;
    float width = 0;
    bool operator==(const LayoutKey&) const = default;
  };

  void drawTree(Frame& frame, const replay::ValueTree& tree, Rect room);

  BlockRecorder recorder_;
  Camera camera_;
  std::optional<TreeLayout> layout_;
  LayoutKey laidOutFor_;
  std::string summary_;
};

void TreeView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  if (walk.replay()->record().refused) return canvas.notice(body, "No thread runs, so there is no result to explain.");
  if (walk.replay()->record().end == RunEnd::Cancelled) {
    return canvas.notice(body, "Only the beginning of the launch has run, so there is no result to explain.");
  }
  if (!walk.subject()) return canvas.notice(body, "This kernel has no array, so there is no result to explain.");

  paintTreeLegend(canvas, body.takeBottom(26, kLineGap));
  drawSubjectChoice(frame, body.takeTop(26, kTightGap), *walk.subject());

  const replay::ValueTree* tree = walk.tree();
  if (tree == nullptr) {
    return canvas.notice(body, walk.treeError().empty() ? "Following the value back." : walk.treeError());
  }

  // The block that wrote the cell is recorded if it was not.
  if (const auto& writer = tree->unkeptWriter) {
    const std::optional<HostedLaunch>& hosted = walk.recording()->launches[writer->launch].hosted;
    const BlockRecorder::Need need{
        writer->launch, hosted ? static_cast<uint32_t>(hosted->shownRepeat) : 0, {writer->block}};
    recorder_.require(*walk.recording(), need, replay::elementText(*walk.replay(), walk.subject()->cell));
    return canvas.notice(body, recorder_.remark());
  }
  drawTree(frame, *tree, body);
}

void TreeView::drawTree(Frame& frame, const replay::ValueTree& tree, Rect room) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const Rect summary = room.takeTop(24, kLineGap);
  const Rect whole = room.inset(-4, 0);
  const Rect margin = room.takeLeft(70, kTightGap);

  const LayoutKey wanted{walk.version(), *walk.subject(), room.width};
  if (!layout_ || laidOutFor_ != wanted) {
    laidOutFor_ = wanted;
    layout_.emplace(tree, room.width - 4);
    summary_ = summaryOf(tree, *layout_) + replay::rowsAndColumnsRemark(*walk.replay(), tree);
  }
  canvas.text(summary, summary_, {Face::Plain, kDetailText, tree.complete ? canvas.theme.soft : canvas.theme.warning},
              kShrunkText);

  // With large text in a low window, the result alone can be taller than the room.
  const float heightOfRows = std::max(room.height - kResultHeight, 1.0F);
  const float rowHeight = std::min(heightOfRows / (real(layout_->rows.size()) - 0.8F), kTallestRow);
  camera_.setViewport(room, {kWidestNode / layout_->narrowest, kTallestRow / rowHeight});
  const PicturePointer pointer = frame.steerCamera(camera_);
  const TreePainter painter(canvas, walk, tree, *layout_, camera_.lens().after({{1, rowHeight}, {2, 0}}), room);
  canvas.clipped(room, [&] { painter.paint(); });
  canvas.clipped(whole, [&] { painter.paintRowLabels(margin); });

  // A click on a node goes to the thread and the step that made it.
  const auto index = pointer.place ? painter.nodeAt(*pointer.place) : std::nullopt;
  if (!index) return;
  const TreeNode& node = tree.nodes[*index];
  canvas.tooltip(tooltipOfNode(walk.replay()->recording(), tree, node));
  if (!pointer.clicked || node.event == kNone) return;
  walk.showLaunch(node.launch);
  walk.playback.playTo(painter.stepOf(*index));
  walk.select(node.thread);
}

}  // namespace

std::unique_ptr<View> makeTreeView(const ViewParts& parts) {
  return std::make_unique<TreeView>(parts.target, parts.runs);
}

}  // namespace warpwalk::ui
