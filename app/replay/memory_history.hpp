#pragma once

#include "replay/timeline.hpp"

namespace warpwalk::replay {

/// One array as the picture shows it: a buffer, or one block's copy of a shared array.
struct ArrayKey {
  uint32_t range = 0;      ///< The array's range of addresses, as rangeOf gives it.
  uint32_t block = kNone;  ///< The block that owns a shared array, or kNone for a buffer.

  /// Returns the key of the array that a thread of `block` finds at `address`.
  static ArrayKey at(uint64_t address, uint32_t block) {
    return {static_cast<uint32_t>(rangeOf(address)), spaceOf(address) == Space::Shared ? block : kNone};
  }
  /// Returns the key of the buffer, or the shared array, with this index.
  static ArrayKey of(Space space, uint32_t index, uint32_t block = kNone) { return at(baseOf(space, index), block); }
  /// Returns the array's index among the buffers, or among the shared arrays.
  [[nodiscard]] uint32_t index() const { return range / kRangesPerIndex; }
  /// Returns the address of the array's first byte.
  [[nodiscard]] uint64_t base() const { return (range + kFirstRange) << kRangeBits; }
  auto operator<=>(const ArrayKey&) const = default;
};

/// One cell of an array. A cell is a scalar element, or one member of a struct.
struct CellId {
  ArrayKey array;
  int64_t cell = 0;

  auto operator<=>(const CellId&) const = default;
};

/// One thread's access to one cell.
struct Touch {
  /// For an access out of bounds, this is a cell that would lie before or beyond the array.
  int64_t cell = 0;
  uint32_t step = 0;
  ThreadId thread;
  AccessKind kind = AccessKind::Read;
  bool defined = false;  ///< Whether the cell has a value after this access.
  uint64_t bits = 0;     ///< The cell's value after this access, if it is defined.
};

/// One cell at one step.
struct CellState {
  std::optional<Value> value;      ///< Absent until something has written the cell.
  std::span<const Touch> touches;  ///< The accesses up to and including the step, in order.
};

/// What every cell holds at every step, and who has touched it.
class MemoryHistory {
 public:
  MemoryHistory(const Recording& recording, uint32_t launch, const MemoryMap& map, const Timeline& timeline);

  /// Returns a cell as it is after a step. At the last step, a buffer's values are the device's real final memory.
  [[nodiscard]] CellState cellAt(ArrayKey array, int64_t cell, uint32_t step) const;
  /// Returns a buffer as it is after the launch for the last step, and as it was before the launch for any other.
  [[nodiscard]] const Contents& snapshotAt(ArrayKey buffer, uint32_t step) const;
  /// Returns all accesses to an array, sorted by cell and then by step.
  [[nodiscard]] std::span<const Touch> touchesOf(ArrayKey array) const;
  [[nodiscard]] const std::map<ArrayKey, std::vector<Touch>>& allTouches() const { return touches_; }
  /// Returns the number of good loads from global memory. Each thread's load counts once, however wide it is.
  [[nodiscard]] uint64_t bufferReads() const { return bufferReads_; }

 private:
  /// Records one lane's access, and applies it to `live`, which has the shared arrays and the written buffers so far.
  void addAccess(const Event& event, uint32_t lane, uint32_t step, std::map<ArrayKey, Contents>& live);

  const Recording& recording_;
  uint32_t launch_;
  const MemoryMap& map_;
  uint32_t lastStep_;
  uint64_t bufferReads_ = 0;
  std::map<ArrayKey, std::vector<Touch>> touches_;
};

/// Returns the cell at an address. The numbering goes on beyond both ends of the array.
int64_t cellAtAddress(const Array& array, uint64_t address);

/// Returns what a lane read or wrote at an access, in the type of the array's field unless the code casts it. `words`
/// are those that the lane logged.
Value valueOfAccess(const Program& program, const MemoryMap& map, const Event& event, const uint64_t* words,
                    uint32_t column = kValueColumn);

}  // namespace warpwalk::replay
