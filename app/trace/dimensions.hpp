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
/// Counts the lanes of a mask. Not every x86-64 has an instruction for this, so `popcount` is a library call, which the
/// common case of a full warp avoids.
constexpr uint32_t laneCount(LaneMask mask) {
  return mask == kAllLanes ? kWarpSize : static_cast<uint32_t>(std::popcount(mask));
}
/// Returns the lowest lane of a mask that is not empty.
constexpr uint32_t firstLane(LaneMask mask) { return static_cast<uint32_t>(std::countr_zero(mask)); }

/// Iterates over the lanes of a mask, lowest first: `for (uint32_t lane : Lanes{mask})`.
struct Lanes {
  LaneMask mask;

  [[nodiscard]] Lanes begin() const { return *this; }
  [[nodiscard]] static Lanes end() { return {0}; }
  uint32_t operator*() const { return firstLane(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
};

/// CUDA's `dim3`: the extent of a grid or a block, or a point in one.
struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  [[nodiscard]] uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The number of dimensions, not counting trailing ones of size 1.
  [[nodiscard]] uint32_t rank() const {
    if (z != 1) return 3;
    return y != 1 ? 2 : 1;
  }
  /// The axes x, y and z are 0, 1 and 2.
  uint32_t operator[](uint32_t axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
  bool operator==(const Dim3&) const = default;

  /// Returns the coordinates of the point with this flat index, in which x varies fastest.
  [[nodiscard]] Dim3 pointAt(uint32_t index) const { return {index % x, index / x % y, index / x / y}; }
  /// The reverse of `pointAt`.
  [[nodiscard]] uint32_t indexOf(Dim3 point) const { return (point.z * y + point.y) * x + point.x; }
  [[nodiscard]] bool contains(Dim3 point) const { return point.x < x && point.y < y && point.z < z; }
};

/// Identifies a thread of a launch.
struct ThreadId {
  uint32_t block = 0;   ///< The flat index of the block in the grid.
  uint32_t thread = 0;  ///< The flat index of the thread in its block.

  auto operator<=>(const ThreadId&) const = default;
};

/// Formats a flat index as "3" or "(3, 1)", with as many coordinates as `extent` has dimensions.
std::string pointText(Dim3 extent, uint32_t index);
/// Reads a point such as "3" or "3,1". Returns nothing for any other text.
std::optional<Dim3> parsePoint(std::string_view text);
/// Turns "(3, 1)" into "3,1", the form that options take.
std::string withoutBrackets(std::string text);
/// Names a thread as "t3" or "3,1", for where space is short.
std::string threadName(Dim3 block, uint32_t thread);
/// Formats an extent as "4" or "16 x 16".
std::string extentText(Dim3 extent);

}  // namespace warpwalk
