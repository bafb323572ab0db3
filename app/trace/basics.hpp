#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace warpwalk {

using Bytes = std::vector<uint8_t>;

/// Marks an absent index into any of the tables of a program or a recording.
inline constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

inline constexpr uint32_t kWarpSize = 32;

/// One bit for each lane of a warp.
using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(uint32_t lane) { return LaneMask{1} << lane; }
constexpr bool hasLane(LaneMask mask, uint32_t lane) { return ((mask >> lane) & 1U) != 0; }
/// Not every x86-64 has an instruction for this, so it is a call, which a whole warp can do without.
constexpr uint32_t laneCount(LaneMask mask) {
  return mask == kAllLanes ? kWarpSize : static_cast<uint32_t>(std::popcount(mask));
}
constexpr uint32_t firstLane(LaneMask mask) { return static_cast<uint32_t>(std::countr_zero(mask)); }

/// The lanes of a mask, lowest first: `for (uint32_t lane : Lanes{mask})`.
struct Lanes {
  LaneMask mask;

  [[nodiscard]] Lanes begin() const { return *this; }
  [[nodiscard]] static Lanes end() { return {0}; }
  uint32_t operator*() const { return firstLane(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
};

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

template <class T>
constexpr T alignUp(T value, std::type_identity_t<T> alignment) {
  return divideRoundingUp(value, alignment) * alignment;
}

/// 0 if there is no whole.
constexpr double shareOf(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Reads up to eight little-endian bytes.
inline uint64_t loadBits(const void* from, size_t bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, bytes);
  return bits;
}

constexpr uint64_t lowBytes(uint64_t bits, uint32_t bytes) {
  return bytes >= 8 ? bits : bits & ((uint64_t{1} << (8 * bytes)) - 1);
}

constexpr int64_t signExtend(uint64_t bits, uint32_t bytes) {
  const uint32_t unused = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  [[nodiscard]] uint64_t volume() const { return uint64_t{x} * y * z; }
  [[nodiscard]] uint32_t rank() const { return z != 1 ? 3 : y != 1 ? 2 : 1; }
  uint32_t operator[](uint32_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Dim3&) const = default;

  /// The coordinates of the point with this flat index, x fastest.
  [[nodiscard]] Dim3 pointAt(uint32_t index) const { return {index % x, index / x % y, index / x / y}; }
  [[nodiscard]] uint32_t indexOf(Dim3 point) const { return (point.z * y + point.y) * x + point.x; }
  [[nodiscard]] bool contains(Dim3 point) const { return point.x < x && point.y < y && point.z < z; }
};

/// A thread, by the flat indices of its block in the grid and of itself in the block.
struct ThreadId {
  uint32_t block = 0;
  uint32_t thread = 0;

  auto operator<=>(const ThreadId&) const = default;
};

}  // namespace warpwalk
