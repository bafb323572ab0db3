#pragma once

#include "replay/timeline.hpp"

namespace warpwalk::replay {

/// One array as the picture shows it: a buffer, or one block's copy of a shared array.
struct ArrayKey {
  uint32_t range = 0;
  uint32_t block = kNone;

  static ArrayKey at(uint64_t address, uint32_t block) {
    return {static_cast<uint32_t>(rangeOf(address)), spaceOf(address) == Space::Shared ? block : kNone};
  }
  static ArrayKey of(Space space, uint32_t index, uint32_t block = kNone) { return at(baseOf(space, index), block); }
  /// Among the buffers, or the shared arrays.
  [[nodiscard]] uint32_t index() const { return range / kRangesPerIndex; }
  [[nodiscard]] uint64_t base() const { return (range + kFirstRange) << kRangeBits; }
  auto operator<=>(const ArrayKey&) const = default;
};

struct CellId {
  ArrayKey array;
  int64_t cell = 0;

  auto operator<=>(const CellId&) const = default;
};

/// One thread's access to one cell.
struct Touch {
  /// For an access out of bounds, a cell that would lie before or beyond the array.
  int64_t cell = 0;
  uint32_t step = 0;
  ThreadId thread;
  AccessKind kind = AccessKind::Read;
  bool defined = false;  ///< Whether the cell has a value after this,
  uint64_t bits = 0;     ///< and which.
};

struct CellState {
  std::optional<Value> value;      ///< Nothing until something has written it.
  std::span<const Touch> touches;  ///< So far, in order.
};

/// What every cell holds at every step, and who has touched it.
class MemoryHistory {
 public:
  MemoryHistory(const Recording& recording, uint32_t launch, const MemoryMap& map, const Timeline& timeline);

  /// At the last step, a buffer's values are the device's real final memory.
  [[nodiscard]] CellState cellAt(ArrayKey array, int64_t cell, uint32_t step) const;
  /// A buffer before the launch, or at the last step, after it.
  [[nodiscard]] const Contents& snapshotAt(ArrayKey buffer, uint32_t step) const;
  /// By cell, and for each cell in order.
  [[nodiscard]] std::span<const Touch> touchesOf(ArrayKey array) const;
  [[nodiscard]] const std::map<ArrayKey, std::vector<Touch>>& allTouches() const { return touches_; }
  /// Loads from global memory by single threads, however wide.
  [[nodiscard]] uint64_t bufferReads() const { return bufferReads_; }

 private:
  void note(const Event& event, uint32_t lane, uint32_t step, std::map<ArrayKey, Contents>& live);

  const Recording& recording_;
  uint32_t launch_;
  const MemoryMap& map_;
  uint32_t lastStep_;
  uint64_t bufferReads_ = 0;
  std::map<ArrayKey, std::vector<Touch>> touches_;
};

/// The first cell of an access, counted on beyond the array's ends.
int64_t cellAtAddress(const Array& array, uint64_t address);

/// What a lane read or wrote at an access, in the type of the array's field unless the code casts it.
Value valueOfAccess(const Program& program, const MemoryMap& map, const Event& event, const uint64_t* words,
                    uint32_t column = kValueColumn);

}  // namespace warpwalk::replay
