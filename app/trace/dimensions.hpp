#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "base/basics.hpp"

// The shape of a launch: lanes in a warp, threads in a block, blocks in a grid.

namespace warpwalk {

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

/// "3" or "(3, 1)": a point, with as many coordinates as `extent` has dimensions.
std::string pointText(Dim3 extent, uint32_t index);
/// The point that "3" or "3,1" names; nothing for other text.
std::optional<Dim3> parsePoint(std::string_view text);
/// "3,1" for "(3, 1)", as an option takes it.
std::string withoutBrackets(std::string text);
/// "t3" or "3,1", for where space is short.
std::string threadName(Dim3 block, uint32_t thread);
/// "4" or "16 x 16"
std::string extentText(Dim3 extent);

}  // namespace warpwalk
