#include "ptx/block_order.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpwalk::ptx {
namespace {

/// A control-flow graph, as the successors of each basic block.
using Graph = std::vector<std::vector<uint32_t>>;

/// The blocks of a whole function or of one loop.
struct Region {
  const std::set<uint32_t>& blocks;
  uint32_t entry;
  bool isLoop;

  /// Whether an edge to `target` counts. A loop's back edges do not, so that the cycles left are its inner loops.
  [[nodiscard]] bool hasEdgesTo(uint32_t target) const {
    return blocks.contains(target) && !(isLoop && target == entry);
  }
};

/// The strongly connected components that a region's entry reaches, found with Tarjan's algorithm.
class Components {
 public:
  Components(const Graph& graph, const Region& region) : graph_(graph), region_(region) { visit(region.entry); }

  [[nodiscard]] uint32_t count() const { return size32(components_); }
  [[nodiscard]] const std::set<uint32_t>& blocksOf(uint32_t component) const { return components_[component]; }
  [[nodiscard]] uint32_t componentOf(uint32_t block) const { return componentOf_.at(block); }

 private:
  /// Searches depth first from a block, and returns its low link: the lowest preorder number that it reaches among the
  /// blocks on the stack.
  uint32_t visit(uint32_t block) {
    const uint32_t number = size32(preorder_);
    preorder_[block] = number;
    stack_.push_back(block);

    uint32_t lowLink = number;
    for (const uint32_t next : graph_[block]) {
      if (!region_.hasEdgesTo(next) || componentOf_.contains(next)) continue;
      lowLink = std::min(lowLink, preorder_.contains(next) ? preorder_[next] : visit(next));
    }

    // A block that reaches no earlier one is the root of a component, which is the stack down to that block.
    if (lowLink == number) {
      std::set<uint32_t>& component = components_.emplace_back();
      while (!component.contains(block)) {
        component.insert(stack_.back());
        componentOf_[stack_.back()] = size32(components_) - 1;
        stack_.pop_back();
      }
    }
    return lowLink;
  }

  const Graph& graph_;
  const Region& region_;
  std::map<uint32_t, uint32_t> preorder_;  ///< For each visited block, how many were visited before it.
  std::map<uint32_t, uint32_t> componentOf_;
  std::vector<uint32_t> stack_;
  std::vector<std::set<uint32_t>> components_;
};

/// Appends a region's components to `order` in topological order. A component with a cycle is a loop, and is laid out
/// as a region of its own.
void orderRegion(const Graph& graph, const Region& region, std::vector<OrderItem>& order) {
  const Components components(graph, region);
  const auto forEachEdgeOut = [&](uint32_t component, auto visit) {
    for (const uint32_t block : components.blocksOf(component)) {
      for (const uint32_t next : graph[block]) {
        if (region.hasEdgesTo(next) && components.componentOf(next) != component) visit(next);
      }
    }
  };

  // Count the edges into each component. Its entry is the lowest block that one of them goes to.
  std::vector<uint32_t> edgesIn(components.count());
  std::vector<uint32_t> entries(components.count(), kNone);
  for (uint32_t component = 0; component < components.count(); ++component) {
    forEachEdgeOut(component, [&](uint32_t target) {
      const uint32_t successor = components.componentOf(target);
      ++edgesIn[successor];
      entries[successor] = std::min(entries[successor], target);
    });
  }

  // Of the components whose predecessors are all laid out, always take the one with the lowest entry.
  std::set<uint32_t> ready{region.entry};
  while (!ready.empty()) {
    const uint32_t entry = *ready.begin();
    ready.erase(ready.begin());
    const uint32_t component = components.componentOf(entry);
    const std::set<uint32_t>& blocks = components.blocksOf(component);

    const bool jumpsToItself = region.hasEdgesTo(entry) && std::ranges::count(graph[entry], entry) > 0;
    if (blocks.size() > 1 || jumpsToItself) {
      order.push_back({OrderItem::Kind::LoopBegin, entry});
      orderRegion(graph, {.blocks = blocks, .entry = entry, .isLoop = true}, order);
      order.push_back({OrderItem::Kind::LoopEnd, entry});
    } else {
      order.push_back({OrderItem::Kind::Block, entry});
    }

    forEachEdgeOut(component, [&](uint32_t target) {
      const uint32_t successor = components.componentOf(target);
      --edgesIn[successor];
      if (edgesIn[successor] == 0) ready.insert(entries[successor]);
    });
  }
}

}  // namespace

std::vector<OrderItem> orderBlocks(const Graph& successors) {
  std::set<uint32_t> all;
  for (uint32_t block = 0; block < successors.size(); ++block) all.insert(all.end(), block);
  std::vector<OrderItem> order;
  orderRegion(successors, {.blocks = all, .entry = 0, .isLoop = false}, order);
  return order;
}

}  // namespace warpwalk::ptx
