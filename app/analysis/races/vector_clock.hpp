#pragma once

#include <cstdint>
#include <memory>

namespace warpwalk::analysis {

/// A map from keys to times, in which most keys have the time 0. It is a persistent tree, whose nodes never change and
/// are shared between clocks. A copy therefore costs nothing, and a counter that a million threads have passed through
/// costs each of them only a short path.
class VectorClock {
 public:
  VectorClock() = default;
  /// Makes a clock that has just this one time.
  VectorClock(uint64_t key, uint32_t time);

  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  [[nodiscard]] uint32_t timeOf(uint64_t key) const;
  /// Joins another clock into this one, by taking the later time for each key.
  VectorClock& operator|=(const VectorClock& other);

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  static Link join(const Link& a, const Link& b);

  Link root_;
};

}  // namespace warpwalk::analysis
