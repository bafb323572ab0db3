#pragma once

#include <algorithm>
#include <array>

#include "trace/device/estimate.hpp"

namespace warpwalk::estimate {

/// A part of the card that does one thing at a time.
enum class Unit : uint8_t {
  // Each of a multiprocessor's schedulers has these to itself.
  Issue,
  Float,
  Logic,       ///< Comparisons, shifts, bit operations and most integer additions.
  Multiplier,  ///< Integer multiplications.
  Double,
  Special,
  Tensor,
  // The multiprocessor has one of each of these.
  L1,
  SharedAtomics,
  Barriers,
  LinkRead,
  LinkWrite,
  // The whole card has one of each of these.
  L2Read,
  L2Write,  ///< It also does the atomics.
};
inline constexpr size_t kUnitCount = static_cast<size_t>(Unit::L2Write) + 1;

/// A multiprocessor has this many schedulers, each of which issues one instruction a cycle for its own warps.
inline constexpr uint32_t kSchedulers = 4;

constexpr bool belongsToScheduler(Unit unit) { return unit <= Unit::Tensor; }
constexpr bool belongsToCard(Unit unit) { return unit >= Unit::L2Read; }

/// The nanoseconds for which some work keeps each Unit busy. The schedulers are taken to share it evenly.
struct Load {
  std::array<double, kUnitCount> ns{};

  double& operator[](Unit unit) { return ns[static_cast<size_t>(unit)]; }
  double operator[](Unit unit) const { return ns[static_cast<size_t>(unit)]; }

  void add(const Load& other, double times = 1) {
    for (size_t unit = 0; unit < kUnitCount; ++unit) ns[unit] += times * other.ns[unit];
  }

  /// How long the work occupies a single scheduler, which has only its share of each unit.
  [[nodiscard]] double ofOneScheduler() const {
    return kSchedulers * *std::max_element(ns.begin(), ns.begin() + static_cast<size_t>(Unit::Tensor) + 1);
  }
};

/// Counts floating-point operations by the unit that does them.
struct Flops {
  double single = 0;  ///< It includes halves.
  double inDouble = 0;
  double tensor = 0;

  void add(const Flops& other, double times = 1) {
    single += times * other.single;
    inDouble += times * other.inDouble;
    tensor += times * other.tensor;
  }
};

/// A moment of a block's life, in nanoseconds. Where its data come from is known only after the whole sample has run,
/// so there are two clocks.
struct Moment {
  double cached = 0;    ///< If the L2 cache has all that the block asks of it.
  double uncached = 0;  ///< If the L2 cache has none of that.

  Moment operator+(double ns) const { return {cached + ns, uncached + ns}; }
  Moment operator+(Moment other) const { return {cached + other.cached, uncached + other.uncached}; }
  Moment operator-(Moment other) const { return {cached - other.cached, uncached - other.uncached}; }
  [[nodiscard]] double with(double uncachedShare) const { return cached + uncachedShare * (uncached - cached); }
};

inline Moment earlier(Moment one, Moment other) {
  return {std::min(one.cached, other.cached), std::min(one.uncached, other.uncached)};
}

inline Moment later(Moment one, Moment other) {
  return {std::max(one.cached, other.cached), std::max(one.uncached, other.uncached)};
}

}  // namespace warpwalk::estimate
