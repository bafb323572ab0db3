#pragma once

#include "replay/replay.hpp"

namespace warpwalk::replay {

/// Consecutive threads of one block: all of them, or a warp's.
struct ThreadRange {
  uint32_t first = 0;
  uint32_t end = 0;

  [[nodiscard]] uint32_t size() const { return end - first; }
  [[nodiscard]] bool holds(uint32_t thread) const { return thread >= first && thread < end; }
  bool operator==(const ThreadRange&) const = default;
};

/// One thread's access to one cell. The cell is outside its array if the access was out of bounds.
struct Access {
  int64_t cell = 0;
  uint32_t step = 0;
  uint32_t thread = 0;
  uint32_t range = 0;  ///< The array's range of addresses.
  AccessKind kind = AccessKind::Read;
};

/// The accesses of one block, by step and by thread. MemoryHistory has the same by cell.
class BlockAccesses {
 public:
  /// The block's events must have been kept.
  BlockAccesses(const Replay& replay, uint32_t block);

  [[nodiscard]] uint32_t block() const { return block_; }
  /// Returns the key of the array that this block finds in a range of addresses.
  [[nodiscard]] ArrayKey keyOf(uint32_t range) const { return ArrayKey::at(ArrayKey{range}.base(), block_); }

  /// Returns all accesses, in the order of their steps.
  [[nodiscard]] std::span<const Access> all() const { return all_; }
  [[nodiscard]] std::span<const Access> at(uint32_t step) const;
  [[nodiscard]] std::span<const Access> of(uint32_t thread) const { return byThread_[thread]; }

  /// Whether two threads go the same way through the code, and have their bad accesses at the same places.
  [[nodiscard]] bool behaveAlike(uint32_t one, uint32_t other) const { return paths_[one] == paths_[other]; }
  /// Returns the first thread that makes an access which is not allowed, if one does.
  [[nodiscard]] std::optional<uint32_t> firstFaultingThread() const { return firstFaulting_; }
  /// Returns a thread that does as much as any other in the range, and if possible one that is not at the block's edge.
  [[nodiscard]] uint32_t typicalThread(ThreadRange threads) const;

 private:
  void addLane(const Replay& replay, const Piece& piece, uint32_t lane);

  uint32_t block_;
  Dim3 shape_;
  std::vector<Access> all_;
  std::vector<std::vector<Access>> byThread_;
  std::vector<uint64_t> paths_;  ///< For each thread, a hash of the sites that it passes.
  std::optional<uint32_t> firstFaulting_;
};

}  // namespace warpwalk::replay
