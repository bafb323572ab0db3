#pragma once

#include <span>
#include <string>

#include "trace/launch.hpp"

namespace warpwalk {

/// The smallest span of byte offsets that covers all that was written to one buffer.
struct WrittenSpan {
  uint64_t first = UINT64_MAX;
  uint64_t end = 0;

  [[nodiscard]] bool isEmpty() const { return first >= end; }
  /// Widens the span to cover `more` too.
  void add(WrittenSpan more) { *this = {std::min(first, more.first), std::max(end, more.end)}; }
};

/// What an access touched, as the source would name it.
struct AccessName {
  std::string element;  ///< Such as "points[4]".
  std::string field;    ///< Such as ".x". Empty unless the access is within one member of a struct.
  std::string part;     ///< Such as "bytes 0..1" or "padding". Empty if the access covers whole values.

  /// Such as "points[4].x (bytes 0..1)".
  [[nodiscard]] std::string text() const;
};

/// Says which array each address of a launch belongs to, and where that array is stored.
///
/// An array is known by its *range* (see address.hpp), or by its *slot*, which numbers the launch's arrays with no
/// gaps.
class MemoryMap {
 public:
  MemoryMap() = default;
  MemoryMap(const Launch& launch, std::span<const Array> buffers);

  /// Makes this the map of another launch, which can reach only the buffers with these ascending indices. A program may
  /// have a million other buffers, and the time that this takes does not depend on them.
  void assign(const Launch& launch, std::span<const Array> buffers, std::vector<uint32_t> indices);
  /// The indices of the buffers that the launch can reach, ascending.
  [[nodiscard]] const std::vector<uint32_t>& bufferIndices() const { return bufferIndices_; }
  /// The range of the array in each slot. The buffers come first.
  [[nodiscard]] const std::vector<uint64_t>& ranges() const { return ranges_; }
  /// Returns the slot of a range that has an array.
  [[nodiscard]] uint32_t slotOf(uint64_t range) const { return slots_[range]; }

  /// Translates a pointer, which may be a host address, into its array's range. Events hold only translated addresses.
  [[nodiscard]] uint64_t resolve(uint64_t pointer) const {
    return throughWindows(pointer, windows_.data(), windows_.size());
  }
  /// The windows of the buffers that have host addresses, sorted by address.
  [[nodiscard]] const std::vector<HostWindow>& windows() const { return windows_; }

  /// Returns null for an address that belongs to no array.
  [[nodiscard]] const Array* arrayAt(uint64_t address) const { return arrayInRange(rangeOf(address)); }
  [[nodiscard]] const Array* arrayInRange(uint64_t range) const {
    return range < slots_.size() && slots_[range] != kNone ? &arrays_[slots_[range]] : nullptr;
  }

  /// Where each range's array is stored. Buffers are placed one after another, each aligned as by cudaMalloc.
  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  /// The storage that the buffers need together.
  [[nodiscard]] uint64_t bufferBytes() const { return bufferBytes_; }

  /// Names the element at an address as the source would, such as "tile[2][3]" or "points[4].x". For an access to less
  /// than a whole value, the name ends in a remark such as " (bytes 4..7)".
  [[nodiscard]] std::string nameAt(uint64_t address, uint32_t bytes) const {
    return describeAccess(address, bytes).text();
  }
  /// The same name, in its pieces.
  [[nodiscard]] AccessName describeAccess(uint64_t address, uint32_t bytes) const;

 private:
  void place(const Array& array, uint32_t index, uint64_t offset);

  std::vector<uint32_t> bufferIndices_;
  std::vector<uint64_t> ranges_;
  std::vector<Array> arrays_;    ///< The array in each slot.
  std::vector<uint32_t> slots_;  ///< The slot of each range, or kNone.
  std::vector<Placement> placements_;
  std::vector<HostWindow> windows_;
  uint64_t bufferBytes_ = 0;
};

/// Names a cell as in "in[5]" or "points[4].x". The cell may lie outside the array.
std::string cellName(const Array& array, int64_t cell);

}  // namespace warpwalk
