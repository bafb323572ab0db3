#include "ui/scene/tree_layout.hpp"

#include <set>

namespace warpwalk::ui {
namespace {

using Node = replay::ValueTree::Node;

constexpr float kWidestSlot = 92;
/// In slots.
constexpr float kBetweenThreads = 0.12F;
constexpr float kBetweenBlocks = 0.6F;
constexpr float kFilled = 0.9F;

/// A launch, and a step of it.
using Round = std::pair<uint32_t, uint32_t>;

std::vector<Round> roundsOf(const replay::ValueTree& tree, const std::vector<uint32_t>& firstUser) {
  std::vector<Round> rounds;
  std::set<Round> making;
  for (const Node& node : tree.nodes) {
    // A choice belongs to the round of its test, unless it read what it chose only after that.
    Round& round = rounds.emplace_back(node.launch, node.round);
    for (const uint32_t source : node.sources) round = std::max(round, rounds[source]);
    if (node.kind == Node::Kind::Made) making.insert(round);
  }
  // One leaf below another would look as if it came from it. So the leaves between two rounds share a row, and one that
  // its thread adds to a running value stands beside that.
  std::map<Round, Round> sharedRows;
  for (size_t index = 0; index + 1 < rounds.size(); ++index) {
    if (making.contains(rounds[index])) continue;
    const auto next = making.upper_bound(rounds[index]);
    const bool running = next != making.begin() && std::prev(next)->first == rounds[index].first;
    const Node& user = tree.nodes[firstUser[index]];
    if (running && user.kind == Node::Kind::Made && user.thread == tree.nodes[index].thread &&
        user.launch == rounds[index].first) {
      rounds[index] = rounds[firstUser[index]];
    } else {
      rounds[index] = sharedRows.try_emplace(running ? *std::prev(next) : Round{rounds[index].first, 0}, rounds[index])
                          .first->second;
    }
  }
  return rounds;
}

}  // namespace

TreeLayout::TreeLayout(const replay::ValueTree& tree, float room)
    : spans(tree.nodes.size()),
      rowOf(tree.nodes.size()),
      firstUser(tree.nodes.size(), kNone),
      width(room),
      narrowest(kWidestSlot) {
  const uint32_t result = size32(tree.nodes) - 1;
  for (uint32_t index = result + 1; index-- > 0;) {
    for (const uint32_t source : tree.nodes[index].sources) firstUser[source] = index;
  }
  const std::vector<Round> rounds = roundsOf(tree, firstUser);
  std::map<Round, std::map<ThreadId, std::vector<uint32_t>>> members;
  for (uint32_t index = 0; index < result; ++index) members[rounds[index]][tree.nodes[index].thread].push_back(index);

  std::map<uint32_t, std::map<ThreadId, size_t>> slots;
  for (const auto& [round, threads] : members) {
    for (const auto& [thread, nodes] : threads) {
      slots[round.first][thread] = std::max(slots[round.first][thread], nodes.size());
    }
  }
  for (const auto& [launch, threads] : slots) {
    std::vector<Column>& list = columns[launch];
    float end = 0;
    for (const auto& [thread, count] : threads) {
      end += real(count) + (list.empty()                               ? 0
                            : list.back().thread.block != thread.block ? kBetweenBlocks
                                                                       : kBetweenThreads);
      list.push_back({thread, {end - 1}});
    }
    const float pitch = std::min(width / end, kWidestSlot);
    for (Column& column : list) column.span = {(width - end * pitch) / 2 + column.span.x * pitch, kFilled * pitch};
    narrowest = std::min(narrowest, kFilled * pitch);
  }

  uint32_t number = 0;
  for (auto& [round, threads] : members) {
    Row& row = rows.emplace_back(round.first, round.second);
    for (auto& [thread, nodes] : threads) {
      std::ranges::stable_sort(nodes, {}, [&](uint32_t node) {
        return std::pair(tree.nodes[node].kind == Node::Kind::Made, tree.nodes[node].cell);
      });
      const Span last = std::ranges::lower_bound(columns[round.first], thread, {}, &Column::thread)->span;
      for (size_t i = 0; i < nodes.size(); ++i) {
        spans[nodes[i]] = {last.x - real(nodes.size() - 1 - i) * last.width / kFilled, last.width};
        rowOf[nodes[i]] = size32(rows) - 1;
        row.nodes.push_back(nodes[i]);
        if (row.number == 0 && tree.nodes[nodes[i]].kind == Node::Kind::Made) row.number = ++number;
      }
    }
  }
  const Node& root = tree.nodes[result];
  spans[result] = root.sources.empty() ? Span{(width - kWidestSlot) / 2, kWidestSlot} : spans[root.sources[0]];
  rowOf[result] = append(rows, {root.launch, root.round, 0, {result}});
}

}  // namespace warpwalk::ui
