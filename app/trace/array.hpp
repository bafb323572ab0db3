#pragma once

#include <string>
#include <vector>

#include "trace/address.hpp"
#include "trace/value.hpp"

namespace warpwalk {

/// A named piece of memory with an address range of its own: a buffer, a shared array, a local array.
///
/// It is seen as a flat list of cells, one for each scalar field of each element.
struct Array {
  std::string name;
  Space space = Space::Global;
  ElementType element = ElementType::of(Scalar::U8);
  std::vector<uint64_t> shape;  ///< Rows first; empty for a lone variable.
  uint64_t bytes = 0;
  uint64_t offset = 0;       ///< In the block's or the thread's storage, for shared and local arrays.
  bool dynamic = false;      ///< `extern __shared__`: the launch gives its size.
  bool hidden = false;       ///< Made by the compiler or the toolkit, such as a string constant.
  uint64_t hostAddress = 0;  ///< Of managed, pinned and registered memory.
  bool freed = false;        ///< It then has no bytes.

  /// The addresses by which a program knows the array with this index, if the host can use them too.
  [[nodiscard]] HostWindow windowAs(uint32_t index) const {
    const uint64_t margin = hostAddress >= kHostArea && hostAddress < kHostAreaEnd ? kHostMargin : 0;
    return {hostAddress - margin, hostAddress + bytes + margin, baseOf(space, index) - hostAddress};
  }

  [[nodiscard]] uint64_t length() const { return bytes / element.size; }
  [[nodiscard]] uint64_t cellCount() const { return length() * element.fields.size(); }
  [[nodiscard]] bool hasCell(int64_t cell) const { return cell >= 0 && static_cast<uint64_t>(cell) < cellCount(); }
  [[nodiscard]] const Field& fieldOf(uint64_t cell) const { return element.fields[cell % element.fields.size()]; }
  [[nodiscard]] uint64_t elementOf(uint64_t cell) const { return cell / element.fields.size(); }
  [[nodiscard]] uint64_t offsetOfCell(uint64_t cell) const {
    return elementOf(cell) * element.size + fieldOf(cell).offset;
  }

  /// The element that holds this byte. It lies outside the array when the byte does.
  [[nodiscard]] int64_t elementAt(int64_t byte) const {
    const auto size = static_cast<int64_t>(element.size);
    return (byte < 0 ? byte - size + 1 : byte) / size;
  }

  /// Calls `visit(cell)` for every cell that shares a byte with a range inside the array.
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

/// The bytes of an array, and which of them anything has given a value. The others read as zero.
struct Contents {
  Bytes bytes;
  Bytes defined;  ///< 1 or 0 for each byte.

  static Contents unset(uint64_t size) { return {Bytes(size), Bytes(size)}; }
  static Contents holding(Bytes values) {
    Bytes all(values.size(), 1);
    return {std::move(values), std::move(all)};
  }

  /// Nothing for a cell that was never written.
  [[nodiscard]] std::optional<Value> cell(const Array& array, uint64_t index) const {
    const uint64_t offset = array.offsetOfCell(index);
    const Field& field = array.fieldOf(index);
    if (loadBits(&defined[offset], field.bytes()) == 0) return std::nullopt;
    return field.valueIn(loadBits(&bytes[offset], field.bytes()));
  }

  void store(uint64_t offset, const void* from, uint32_t count) {
    std::memcpy(&bytes[offset], from, count);
    std::memset(&defined[offset], 1, count);
  }
};

/// The contents of every buffer, in the order of the buffers.
using MemoryImage = std::vector<Contents>;

}  // namespace warpwalk
