#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace warpwalk {

using Bytes = std::vector<uint8_t>;

/// Marks an absent index into any of the tables of a program or a recording.
inline constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

/// Returns a container's size in 32 bits, which is the width of the indices in programs and recordings.
template <class Container>
uint32_t size32(const Container& container) {
  return static_cast<uint32_t>(container.size());
}

/// Appends to a table and returns the new entry's index.
template <class T>
uint32_t append(std::vector<T>& table, std::type_identity_t<T> entry) {
  table.push_back(std::move(entry));
  return size32(table) - 1;
}

template <class T>
constexpr T divideRoundingUp(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

/// Rounds `value` up to a multiple of `alignment`.
template <class T>
constexpr T alignUp(T value, std::type_identity_t<T> alignment) {
  return divideRoundingUp(value, alignment) * alignment;
}

/// Returns `part / whole`, or 0 if `whole` is 0.
constexpr double shareOf(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Reads up to eight little-endian bytes.
inline uint64_t loadBits(const void* from, size_t bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, bytes);
  return bits;
}

/// Keeps the lowest `bytes` bytes of `bits`, and clears the others.
constexpr uint64_t lowBytes(uint64_t bits, uint32_t bytes) {
  return bytes >= 8 ? bits : bits & ((uint64_t{1} << (8 * bytes)) - 1);
}

/// Reads the lowest `bytes` bytes of `bits` as a signed number.
constexpr int64_t signExtend(uint64_t bits, uint32_t bytes) {
  const uint32_t unused = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

}  // namespace warpwalk
