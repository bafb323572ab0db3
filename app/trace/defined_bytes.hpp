#pragma once

#include <algorithm>
#include <span>

#include "base/basics.hpp"

namespace warpwalk {

/// Says of each byte of an array whether it has been given a value. It takes one bit for each, and works on ranges.
class DefinedBytes {
 public:
  DefinedBytes() = default;
  DefinedBytes(uint64_t size, bool isDefined) { resize(size, isDefined); }
  /// `flags` has a 0 for each byte that has no value.
  explicit DefinedBytes(std::span<const uint8_t> flags);

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  bool operator==(const DefinedBytes&) const = default;

  [[nodiscard]] bool has(uint64_t offset) const { return (words_[offset / kWordBits] >> offset % kWordBits & 1) != 0; }
  [[nodiscard]] bool hasAll(uint64_t first, uint64_t count) const {
    return forEachWord(first, count, [this](uint64_t index, uint64_t mask) { return (~words_[index] & mask) == 0; });
  }
  [[nodiscard]] bool hasAny(uint64_t first, uint64_t count) const {
    return !forEachWord(first, count, [this](uint64_t index, uint64_t mask) { return (words_[index] & mask) == 0; });
  }
  [[nodiscard]] bool hasAll() const { return hasAll(0, size_); }
  [[nodiscard]] bool hasAny() const { return hasAny(0, size_); }

  /// Returns a 1 or a 0 for each byte of a range.
  [[nodiscard]] Bytes flags(uint64_t first, uint64_t count) const;
  [[nodiscard]] DefinedBytes part(uint64_t first, uint64_t count) const;
  /// The bits, for hashing.
  [[nodiscard]] std::span<const uint64_t> words() const { return words_; }

  void set(uint64_t first, uint64_t count, bool isDefined) {
    forEachWord(first, count, [this, isDefined](uint64_t index, uint64_t mask) {
      words_[index] = isDefined ? words_[index] | mask : words_[index] & ~mask;
      return true;
    });
  }
  /// Gives the bytes from `first` on the flags of a range of `from`, which may be this object and may overlap them.
  void copy(uint64_t first, const DefinedBytes& from, uint64_t fromFirst, uint64_t count);
  void append(const DefinedBytes& more);
  /// `isDefined` is for the bytes that are added.
  void resize(uint64_t size, bool isDefined);

 private:
  static constexpr uint64_t kWordBits = 64;

  /// Calls `visit(index, mask)` for each word that has bits of the range, until that returns false. Returns whether it
  /// never did.
  template <class Visit>
  static bool forEachWord(uint64_t first, uint64_t count, Visit visit) {
    if (count == 0) return true;
    const uint64_t last = first + count - 1;
    uint64_t mask = ~uint64_t{0} << first % kWordBits;
    for (uint64_t index = first / kWordBits; index < last / kWordBits; ++index, mask = ~uint64_t{0}) {
      if (!visit(index, mask)) return false;
    }
    return visit(last / kWordBits, mask & ~uint64_t{0} >> (kWordBits - 1 - last % kWordBits));
  }

  /// Returns the bits from this offset on. Those beyond the end are 0.
  [[nodiscard]] uint64_t wordAt(uint64_t offset) const;
  /// Works as `copy`, for a range of another object.
  void copyFromOther(uint64_t first, const DefinedBytes& from, uint64_t fromFirst, uint64_t count);

  std::vector<uint64_t> words_;  ///< The bits beyond `size_` are 0.
  uint64_t size_ = 0;
};

}  // namespace warpwalk
