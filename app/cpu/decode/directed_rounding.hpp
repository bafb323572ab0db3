#pragma once

#include "cpu/decode/lanewise.hpp"

// Rounds up, down or towards zero. WebAssembly has no rounding modes, so each function finds on which side of the
// nearest number the exact result lies, and steps to the neighbour if the mode asks for that.
namespace warpwalk::cpu {

__extension__ using Quad = __float128;

/// A type that holds the product of two Ts exactly, and neither overflows nor underflows on it.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, Quad, double>;

/// Rounds the exact number `value + error` to a T. Only the sign of `error` counts, so it must be too small to reach
/// the next T.
template <class T, class W>
T roundedTo(W value, std::type_identity_t<W> error, Rounding rounding) {
  const auto nearest = static_cast<T>(static_cast<double>(value));
  const W held = static_cast<double>(nearest);
  const W excess = value == held ? error : value - held;

  const auto bits = std::bit_cast<BitsOf<T>>(nearest);
  const bool negative = bits >> (8 * sizeof(T) - 1) != 0;
  const bool roundsOutwards = rounding == (negative ? Rounding::Down : Rounding::Up);
  const W outwards = negative ? -excess : excess;
  if (outwards > 0 && roundsOutwards) return std::bit_cast<T>(static_cast<BitsOf<T>>(bits + 1));
  if (outwards < 0 && !roundsOutwards) return std::bit_cast<T>(static_cast<BitsOf<T>>(bits - 1));
  return nearest;
}

/// Rounds the exact sum of two numbers to a T.
template <class T>
T roundedSum(Wide<T> a, Wide<T> b, Rounding rounding) {
  // Numbers that cancel give -0 when rounding down, and otherwise +0.
  const Wide<T> sum = rounding == Rounding::Down ? -(-a - b) : a + b;
  // This is Knuth's TwoSum.
  const Wide<T> fromB = sum - a;
  return roundedTo<T>(sum, (a - (sum - fromB)) + (b - fromB), rounding);
}

/// The loop over the lanes for a lambda whose first parameter is the operation's rounding.
template <class Function, class Signature>
struct DirectedLoop;

template <class Function, class Result, class... Inputs>
struct DirectedLoop<Function, Result (Function::*)(Rounding, Inputs...) const> {
  template <size_t... Index>
  static Result computeLane(const Operation& operation, const Row* rows, uint32_t lane,
                            std::index_sequence<Index...> /*indices*/) {
    return Function{}(operation.rounding, readLane<Inputs>(rows[operation.inputs[Index]], lane)...);
  }

  static void run(const Operation& operation, Row* rows, const LaneWords& active) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (active[lane] == 0) continue;
      const uint64_t bits = resultBits(computeLane(operation, rows, lane, std::index_sequence_for<Inputs...>{}));
      rows[operation.results[0]].low[lane] = static_cast<uint32_t>(bits);
      if constexpr (sizeof(Result) == 8) rows[operation.results[0]].high[lane] = static_cast<uint32_t>(bits >> 32);
    }
  }
};

/// Works as lanewise() does, for a lambda that takes the rounding before its inputs. It must not be Rounding::Nearest.
template <class Function>
Handler directed(Function /*function*/) {
  return &DirectedLoop<Function, decltype(&Function::operator())>::run;
}

}  // namespace warpwalk::cpu
