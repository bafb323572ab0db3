#pragma once

#include <string>
#include <vector>

#include "base/huge_pages.hpp"
#include "trace/address.hpp"
#include "trace/defined_bytes.hpp"
#include "trace/value.hpp"

namespace warpwalk {

/// A named piece of memory with an address range of its own: a buffer, a shared array or a local array.
///
/// warpwalk sees it as a flat list of *cells*, one for each scalar field of each element.
struct Array {
  std::string name;
  Space space = Space::Global;
  ElementType element = ElementType::of(Scalar::U8);
  std::vector<uint64_t> shape;  ///< The length of each dimension, outermost first. Empty for a single variable.
  uint64_t bytes = 0;
  uint64_t offset = 0;       ///< Where a shared or local array starts in the block's or thread's storage.
  bool dynamic = false;      ///< It is `extern __shared__`, so the launch gives its size.
  bool hidden = false;       ///< The compiler or the toolkit made it, as with a string constant.
  uint64_t hostAddress = 0;  ///< Where the host sees managed, pinned or registered memory. Otherwise 0.
  bool freed = false;        ///< The program has freed it, so it has no bytes.
  /// For a buffer with padded rows, as from cudaMallocPitch, the bytes from one row to the next. Otherwise 0. Only
  /// the checks need this and `rowBytes`, so recordings do not store them.
  uint64_t pitch = 0;
  uint64_t rowBytes = 0;  ///< The bytes of each such row that the program asked for.

  /// Returns the window for the array's host addresses, given its index. Only for an array that has a `hostAddress`.
  [[nodiscard]] HostWindow windowAs(uint32_t index) const {
    const uint64_t margin = hostAddress >= kHostArea && hostAddress < kHostAreaEnd ? kHostMargin : 0;
    return {hostAddress - margin, hostAddress + bytes + margin, baseOf(space, index) - hostAddress};
  }

  /// The number of elements.
  [[nodiscard]] uint64_t length() const { return bytes / element.size; }
  [[nodiscard]] uint64_t cellCount() const { return length() * element.fields.size(); }
  [[nodiscard]] bool hasCell(int64_t cell) const { return cell >= 0 && static_cast<uint64_t>(cell) < cellCount(); }
  /// The field of its element that a cell stands for.
  [[nodiscard]] const Field& fieldOf(uint64_t cell) const { return element.fields[cell % element.fields.size()]; }
  /// The index of the element that a cell is part of.
  [[nodiscard]] uint64_t elementOf(uint64_t cell) const { return cell / element.fields.size(); }
  [[nodiscard]] uint64_t offsetOfCell(uint64_t cell) const {
    return elementOf(cell) * element.size + fieldOf(cell).offset;
  }

  /// Returns the index of the element that holds this byte. The index is out of bounds if the byte is.
  [[nodiscard]] int64_t elementAt(int64_t byte) const {
    const auto size = static_cast<int64_t>(element.size);
    return (byte < 0 ? byte - size + 1 : byte) / size;
  }

  /// Calls `visit(cell)` for every cell that overlaps the `count` bytes from the offset `first`.
  template <class Visit>
  void forEachCellIn(uint64_t first, uint64_t count, Visit visit) const {
    for (uint64_t index = first / element.size; index * element.size < first + count && index < length(); ++index) {
      for (size_t field = 0; field < element.fields.size(); ++field) {
        const uint64_t start = index * element.size + element.fields[field].offset;
        if (start < first + count && first < start + element.fields[field].bytes()) {
          visit(index * element.fields.size() + field);
        }
      }
    }
  }
};

/// The bytes of an array, and which of them have been given a value. Uninitialised bytes read as zero.
struct Contents {
  Bytes bytes;
  DefinedBytes defined;

  /// Returns `size` uninitialised bytes.
  static Contents unset(uint64_t size) {
    Contents contents{roomFor(size), DefinedBytes(size, false)};
    contents.bytes.resize(size);
    return contents;
  }
  /// Returns contents in which every byte is initialised.
  static Contents holding(Bytes values) {
    DefinedBytes all(values.size(), true);
    return {std::move(values), std::move(all)};
  }

  /// Does what the copy constructor does, but faster for large contents.
  [[nodiscard]] Contents copy() const {
    Contents other{roomFor(bytes.size()), defined};
    other.bytes.assign(bytes.begin(), bytes.end());
    return other;
  }

  /// Returns the value of a cell, or nothing if it was never written.
  [[nodiscard]] std::optional<Value> cell(const Array& array, uint64_t index) const {
    const uint64_t offset = array.offsetOfCell(index);
    const Field& field = array.fieldOf(index);
    if (!defined.hasAny(offset, field.bytes())) return std::nullopt;
    return field.valueIn(loadBits(&bytes[offset], field.bytes()));
  }

  /// Copies `count` bytes in, and marks them as initialised.
  void store(uint64_t offset, const void* from, uint32_t count) {
    std::memcpy(&bytes[offset], from, count);
    defined.set(offset, count, true);
  }
};

/// The contents of every buffer, in the order of the buffers.
using MemoryImage = std::vector<Contents>;

}  // namespace warpwalk
