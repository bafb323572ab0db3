#include "ptx/block_order.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpwalk::ptx {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

/// The strongly connected components of the part of a graph that `start` reaches within `members`, without the edges
/// back to `start` when that is a loop's header. Tarjan's algorithm.
class Components {
 public:
  Components(const Graph& graph, const std::set<uint32_t>& members, uint32_t start, bool isLoop)
      : graph_(graph), members_(members), cut_(isLoop ? start : kNone) {
    visit(start);
  }

  [[nodiscard]] bool follows(uint32_t target) const { return target != cut_ && members_.contains(target); }
  [[nodiscard]] const std::vector<std::set<uint32_t>>& all() const { return components_; }
  [[nodiscard]] uint32_t of(uint32_t block) const { return componentOf_.at(block); }

 private:
  uint32_t visit(uint32_t block) {
    const uint32_t number = size32(numbers_);
    numbers_[block] = number;
    stack_.push_back(block);
    uint32_t lowest = number;
    for (const uint32_t next : graph_[block]) {
      if (!follows(next) || componentOf_.contains(next)) continue;
      lowest = std::min(lowest, numbers_.contains(next) ? numbers_[next] : visit(next));
    }
    if (lowest == number) {
      std::set<uint32_t>& component = components_.emplace_back();
      while (!component.contains(block)) {
        component.insert(stack_.back());
        componentOf_[stack_.back()] = size32(components_) - 1;
        stack_.pop_back();
      }
    }
    return lowest;
  }

  const Graph& graph_;
  const std::set<uint32_t>& members_;
  uint32_t cut_;
  std::map<uint32_t, uint32_t> numbers_;
  std::map<uint32_t, uint32_t> componentOf_;
  std::vector<uint32_t> stack_;
  std::vector<std::set<uint32_t>> components_;
};

void orderRegion(const Graph& graph, const std::set<uint32_t>& members, uint32_t start, bool isLoop,
                 std::vector<OrderItem>& order) {
  const Components components(graph, members, start, isLoop);
  const auto forEachEdgeOut = [&](uint32_t component, auto visit) {
    for (const uint32_t block : components.all()[component]) {
      for (const uint32_t next : graph[block]) {
        if (components.follows(next) && components.of(next) != component) visit(next, components.of(next));
      }
    }
  };
  std::vector<uint32_t> edgesIn(components.all().size());
  std::vector<uint32_t> entries(components.all().size(), kNone);
  for (uint32_t component = 0; component < edgesIn.size(); ++component) {
    forEachEdgeOut(component, [&](uint32_t block, uint32_t to) {
      ++edgesIn[to];
      entries[to] = std::min(entries[to], block);
    });
  }
  for (std::set<uint32_t> ready{start}; !ready.empty();) {
    const uint32_t entry = ready.extract(ready.begin()).value();
    const uint32_t component = components.of(entry);
    const std::set<uint32_t>& blocks = components.all()[component];
    if (blocks.size() > 1 || (components.follows(entry) && std::ranges::count(graph[entry], entry) > 0)) {
      order.push_back({OrderItem::Kind::LoopBegin, entry});
      orderRegion(graph, blocks, entry, true, order);
      order.push_back({OrderItem::Kind::LoopEnd, entry});
    } else {
      order.push_back({OrderItem::Kind::Block, entry});
    }
    forEachEdgeOut(component, [&](uint32_t, uint32_t to) {
      if (--edgesIn[to] == 0) ready.insert(entries[to]);
    });
  }
}

}  // namespace

std::vector<OrderItem> orderBlocks(const Graph& successors) {
  std::set<uint32_t> all;
  for (uint32_t block = 0; block < successors.size(); ++block) all.insert(all.end(), block);
  std::vector<OrderItem> order;
  orderRegion(successors, all, 0, false, order);
  return order;
}

}  // namespace warpwalk::ptx
