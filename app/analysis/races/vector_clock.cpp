#include "analysis/races/vector_clock.hpp"

#include <array>
#include <bit>

namespace warpwalk::analysis {

/// Of a binary trie in which only the forks are nodes.
struct VectorClock::Node {
  uint64_t key = 0;  ///< Of a fork, any key below it.
  uint64_t bit = 0;  ///< The highest in which the keys below it differ; 0 for a leaf.
  uint32_t time = 0;
  std::array<Link, 2> sides;

  [[nodiscard]] size_t sideOf(uint64_t other) const { return (other & bit) != 0 ? 1 : 0; }
};

VectorClock::VectorClock(uint64_t key, uint32_t time) : root_(std::make_shared<Node>(key, 0, time)) {}

uint32_t VectorClock::timeOf(uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->sides[node->sideOf(key)].get();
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
  if (const uint64_t parting = std::bit_floor(a->key ^ b->key); parting > a->bit) {
    return std::make_shared<Node>(a->key, parting, 0, (a->key & parting) == 0 ? std::array{a, b} : std::array{b, a});
  }
  if (a->bit == 0) return a->time >= b->time ? a : b;
  std::array<Link, 2> sides = a->sides;
  if (a->bit == b->bit) {
    sides = {join(sides[0], b->sides[0]), join(sides[1], b->sides[1])};
  } else {
    sides[a->sideOf(b->key)] = join(sides[a->sideOf(b->key)], b);
  }
  // Giving back a node that exists keeps clocks shared, which is what makes later joins short.
  return sides == a->sides ? a : sides == b->sides ? b : std::make_shared<Node>(a->key, a->bit, 0, std::move(sides));
}

}  // namespace warpwalk::analysis
