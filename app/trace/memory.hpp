#pragma once

#include <span>
#include <string>

#include "trace/launch.hpp"

namespace warpwalk {

/// The bytes of one buffer that were written, from the first to the last.
struct WrittenSpan {
  uint64_t first = UINT64_MAX;
  uint64_t end = 0;

  [[nodiscard]] bool isEmpty() const { return first >= end; }
  void add(WrittenSpan more) { *this = {std::min(first, more.first), std::max(end, more.end)}; }
};

/// Says which array each address of a launch belongs to, and where that array is stored.
class MemoryMap {
 public:
  MemoryMap() = default;
  MemoryMap(const Launch& launch, std::span<const Array> buffers);

  /// Makes it the map of another launch, which can reach only the buffers with these ascending indices. A program may
  /// have a million others, and the time does not depend on them.
  void assign(const Launch& launch, std::span<const Array> buffers, std::vector<uint32_t> indices);
  [[nodiscard]] const std::vector<uint32_t>& bufferIndices() const { return bufferIndices_; }
  /// The ranges that have an array, the buffers' first.
  [[nodiscard]] const std::vector<uint64_t>& ranges() const { return ranges_; }
  /// The place of a range among those.
  [[nodiscard]] uint32_t slotOf(uint64_t range) const { return slots_[range]; }

  /// A pointer's value as an address in its array's range. Events hold only such addresses.
  [[nodiscard]] uint64_t resolve(uint64_t pointer) const {
    return throughWindows(pointer, windows_.data(), windows_.size());
  }
  [[nodiscard]] const std::vector<HostWindow>& windows() const { return windows_; }

  /// Null for an address that belongs to no array.
  [[nodiscard]] const Array* arrayAt(uint64_t address) const { return arrayInRange(rangeOf(address)); }
  [[nodiscard]] const Array* arrayInRange(uint64_t range) const {
    return range < slots_.size() && slots_[range] != kNone ? &arrays_[slots_[range]] : nullptr;
  }

  /// By range. Buffers are placed one after another, each aligned as cudaMalloc would.
  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  [[nodiscard]] uint64_t bufferBytes() const { return bufferBytes_; }

  /// The element at an address as the source would name it, such as "tile[2][3]" or "points[4].x". An
  /// access to less than a whole value ends in a remark such as " (bytes 4..7)".
  [[nodiscard]] std::string nameAt(uint64_t address, uint32_t bytes) const;

 private:
  void place(const Array& array, uint32_t index, uint64_t offset);

  std::vector<uint32_t> bufferIndices_;
  std::vector<uint64_t> ranges_;
  std::vector<Array> arrays_;    ///< By slot.
  std::vector<uint32_t> slots_;  ///< By range.
  std::vector<Placement> placements_;
  std::vector<HostWindow> windows_;
  uint64_t bufferBytes_ = 0;
};

/// "in[5]" or "points[4].x". The cell may lie outside the array.
std::string cellName(const Array& array, int64_t cell);

}  // namespace warpwalk
