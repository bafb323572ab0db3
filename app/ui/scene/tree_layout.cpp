#include "ui/scene/tree_layout.hpp"

#include <set>

namespace warpwalk::ui {
namespace {

using Node = replay::ValueTree::Node;

/// A slot is the width that one node has in a row, with the gap after it.
constexpr float kWidestSlot = 92;
/// The part of its slot that a node fills.
constexpr float kFilled = 0.9F;
// The extra gaps between columns, in slots.
constexpr float kBetweenThreads = 0.12F;
constexpr float kBetweenBlocks = 0.6F;

/// One step of one launch, with all blocks moving together.
struct Round {
  uint32_t launch = 0;
  uint32_t step = 0;
  auto operator<=>(const Round&) const = default;
};

/// The nodes of each row, by thread.
using NodesByRound = std::map<Round, std::map<ThreadId, std::vector<uint32_t>>>;

/// Returns, for each node, the round in whose row it stands.
std::vector<Round> roundsOf(const replay::ValueTree& tree, const std::vector<uint32_t>& firstUser) {
  // No node stands above its sources. A choice has the round of its test, but may have read what it chose after that.
  std::vector<Round> rounds;
  std::set<Round> makingRounds;
  for (const Node& node : tree.nodes) {
    Round round{node.launch, node.round};
    for (const uint32_t source : node.sources) round = std::max(round, rounds[source]);
    rounds.push_back(round);
    if (node.kind == Node::Kind::Made) makingRounds.insert(round);
  }

  // One leaf below another would look as if it came from it. So all the leaves between two making rounds share a row,
  // except that a leaf that its thread adds to a running value stands beside that value.
  std::map<Round, Round> leafRowAfter;
  for (size_t index = 0; index + 1 < rounds.size(); ++index) {
    const Round round = rounds[index];
    if (makingRounds.contains(round)) continue;
    const auto next = makingRounds.upper_bound(round);
    const bool followsMaking = next != makingRounds.begin() && std::prev(next)->launch == round.launch;

    const Node& user = tree.nodes[firstUser[index]];
    const bool usedByOwnThread =
        user.kind == Node::Kind::Made && user.thread == tree.nodes[index].thread && user.launch == round.launch;
    if (followsMaking && usedByOwnThread) {
      rounds[index] = rounds[firstUser[index]];
    } else {
      const Round previous = followsMaking ? *std::prev(next) : Round{round.launch, 0};
      rounds[index] = leafRowAfter.try_emplace(previous, round).first->second;
    }
  }
  return rounds;
}

/// Returns one launch's columns, centred in the width, given the number of slots that each thread needs.
std::vector<TreeLayout::Column> columnsFor(const std::map<ThreadId, size_t>& slotsOfThreads, float width) {
  // The positions are first counted in slots.
  std::vector<TreeLayout::Column> columns;
  float slots = 0;
  for (const auto& [thread, count] : slotsOfThreads) {
    float gap = 0;
    if (!columns.empty()) gap = columns.back().thread.block == thread.block ? kBetweenThreads : kBetweenBlocks;
    slots += real(count) + gap;
    columns.push_back({thread, {slots - 1}});
  }

  const float pitch = std::min(width / slots, kWidestSlot);
  for (TreeLayout::Column& column : columns) {
    column.span = {(width - slots * pitch) / 2 + column.span.x * pitch, kFilled * pitch};
  }
  return columns;
}

/// Gives each thread of each launch a column with room for its fullest row.
void addColumns(TreeLayout& layout, const NodesByRound& nodesByRound) {
  std::map<uint32_t, std::map<ThreadId, size_t>> slotsByLaunch;
  for (const auto& [round, threads] : nodesByRound) {
    for (const auto& [thread, nodes] : threads) {
      size_t& slots = slotsByLaunch[round.launch][thread];
      slots = std::max(slots, nodes.size());
    }
  }

  for (const auto& [launch, slotsOfThreads] : slotsByLaunch) {
    layout.columns[launch] = columnsFor(slotsOfThreads, layout.width);
    layout.narrowest = std::min(layout.narrowest, layout.columns[launch].front().span.width);
  }
}

/// Adds a row for each round. A thread's nodes end at the right of its column, with its inputs first.
void addRows(TreeLayout& layout, const replay::ValueTree& tree, NodesByRound nodesByRound) {
  const auto isMade = [&](uint32_t node) { return tree.nodes[node].kind == Node::Kind::Made; };
  uint32_t makingRows = 0;
  for (auto& [round, threads] : nodesByRound) {
    TreeLayout::Row& row = layout.rows.emplace_back(round.launch, round.step);
    for (auto& [thread, nodes] : threads) {
      std::ranges::stable_sort(nodes, {},
                               [&](uint32_t node) { return std::pair(isMade(node), tree.nodes[node].cell); });
      const TreeLayout::Span last =
          std::ranges::lower_bound(layout.columns[round.launch], thread, {}, &TreeLayout::Column::thread)->span;
      for (size_t i = 0; i < nodes.size(); ++i) {
        layout.spans[nodes[i]] = {last.x - real(nodes.size() - 1 - i) * last.width / kFilled, last.width};
        layout.rowOf[nodes[i]] = size32(layout.rows) - 1;
        row.nodes.push_back(nodes[i]);
      }
    }
    if (std::ranges::any_of(row.nodes, isMade)) row.number = ++makingRows;
  }
}

}  // namespace

TreeLayout::TreeLayout(const replay::ValueTree& tree, float room)
    : spans(tree.nodes.size()),
      rowOf(tree.nodes.size()),
      firstUser(tree.nodes.size(), kNone),
      width(room),
      narrowest(kWidestSlot) {
  for (uint32_t index = 0; index < tree.nodes.size(); ++index) {
    for (const uint32_t source : tree.nodes[index].sources) firstUser[source] = std::min(firstUser[source], index);
  }

  const uint32_t result = size32(tree.nodes) - 1;
  const std::vector<Round> rounds = roundsOf(tree, firstUser);
  NodesByRound nodesByRound;
  for (uint32_t index = 0; index < result; ++index) {
    nodesByRound[rounds[index]][tree.nodes[index].thread].push_back(index);
  }
  addColumns(*this, nodesByRound);
  addRows(*this, tree, std::move(nodesByRound));

  // The result has a row of its own, and stands below its first source.
  const Node& root = tree.nodes[result];
  spans[result] = root.sources.empty() ? Span{(width - kWidestSlot) / 2, kWidestSlot} : spans[root.sources[0]];
  rowOf[result] = append(rows, {root.launch, root.round, 0, {result}});
}

}  // namespace warpwalk::ui
