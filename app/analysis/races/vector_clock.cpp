#include "analysis/races/vector_clock.hpp"

#include <array>
#include <bit>

namespace warpwalk::analysis {

/// A node of a Patricia trie: a binary trie in which every inner node has two children.
struct VectorClock::Node {
  uint64_t key = 0;   ///< A leaf's key. An inner node has the key of any leaf below it.
  uint64_t bit = 0;   ///< The highest bit in which the keys below it differ, or 0 for a leaf.
  uint32_t time = 0;  ///< Only a leaf has a time.
  std::array<Link, 2> children;

  [[nodiscard]] size_t childIndexOf(uint64_t other) const { return (other & bit) != 0 ? 1 : 0; }
};

VectorClock::VectorClock(uint64_t key, uint32_t time) : root_(std::make_shared<Node>(key, 0, time)) {}

uint32_t VectorClock::timeOf(uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[node->childIndexOf(key)].get();
  return node != nullptr && node->key == key ? node->time : 0;
}

VectorClock& VectorClock::operator|=(const VectorClock& other) {
  root_ = join(root_, other.root_);
  return *this;
}

VectorClock::Link VectorClock::join(const Link& a, const Link& b) {
  if (a == b || b == nullptr) return a;
  if (a == nullptr) return b;
  if (a->bit < b->bit) return join(b, a);

  // If the keys differ above both nodes, the two become the children of a new one.
  const uint64_t differingBit = std::bit_floor(a->key ^ b->key);
  if (differingBit > a->bit) {
    const bool aComesFirst = (a->key & differingBit) == 0;
    return std::make_shared<Node>(a->key, differingBit, 0, aComesFirst ? std::array{a, b} : std::array{b, a});
  }

  // Two leaves with the same key.
  if (a->bit == 0) return a->time >= b->time ? a : b;

  // Either both nodes branch on the same bit, or all of b belongs under one child of a.
  std::array<Link, 2> children = a->children;
  if (a->bit == b->bit) {
    children = {join(children[0], b->children[0]), join(children[1], b->children[1])};
  } else {
    Link& child = children[a->childIndexOf(b->key)];
    child = join(child, b);
  }

  // Returning an existing node keeps clocks shared, which is what makes later joins short.
  if (children == a->children) return a;
  if (children == b->children) return b;
  return std::make_shared<Node>(a->key, a->bit, 0, std::move(children));
}

}  // namespace warpwalk::analysis
