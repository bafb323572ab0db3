#pragma once

#include <cstdint>
#include <memory>

namespace warpwalk::analysis {

/// A time for each key, 0 for most. Clocks never change and share their parts, so a counter that a million threads have
/// passed through costs each of them only a short path, and a copy costs nothing.
class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(uint64_t key, uint32_t time);

  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  [[nodiscard]] uint32_t timeOf(uint64_t key) const;
  /// Takes the later time for each key.
  VectorClock& operator|=(const VectorClock& other);

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  static Link join(const Link& a, const Link& b);

  Link root_;
};

}  // namespace warpwalk::analysis
