#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "cpu/code.hpp"
#include "trace/small_float.hpp"

// Turns a lambda on scalars into a vectorised loop over the 32 lanes of a warp. Only this folder includes it.
namespace warpwalk::cpu {

/// A 64-bit value in the two words that a row holds it in. Address arithmetic on such pairs needs no vector shuffles.
struct WordPair {
  uint32_t low;
  uint32_t high;
};

/// The unsigned integer of the same size as T, which has 16, 32 or 64 bits.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

template <class T>
inline constexpr bool kIsFloat = std::is_floating_point_v<T> || std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

/// Reads one lane of a row as a T.
template <class T>
[[gnu::always_inline]] inline T readLane(const Row& row, uint32_t lane) {
  if constexpr (std::is_same_v<T, WordPair>) {
    return {row.low[lane], row.high[lane]};
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(uint64_t{row.high[lane]} << 32 | row.low[lane]);
  } else if constexpr (kIsFloat<T>) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(row.low[lane]));
  } else {
    return static_cast<T>(row.low[lane]);
  }
}

/// Returns the bits that a register holds for a result. In half and single precision a NaN becomes the canonical one,
/// because every NaN that the hardware computes there has the same bits.
template <class T>
[[gnu::always_inline]] inline auto resultBits(T value) {
  if constexpr (std::is_same_v<T, WordPair>) {
    return value;
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (kIsFloat<T>) {
    constexpr uint32_t kCanonicalNan = sizeof(T) == 4 ? 0x7fffffff : 0x7fff;
    return __builtin_isnan(+value) ? kCanonicalNan : uint32_t{std::bit_cast<BitsOf<T>>(value)};
  } else {
    return static_cast<uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): registers hold it sign-extended
  }
}

/// Returns `result`, unless one of the operands is a double-precision NaN. The hardware then returns the first such
/// operand, made quiet, and so does this function. A NaN that the operation itself has made is negative. The host's own
/// choices would depend on its compiler and its processor.
template <class T, class... Others>
[[gnu::always_inline]] inline T propagateNan(T result, T first, Others... others) {
  if constexpr (sizeof(T) == 8) {
    constexpr uint64_t kQuietBit = uint64_t{1} << 51;
    if constexpr (sizeof...(others) > 0) {
      result = propagateNan(result, others...);
    } else {
      result = __builtin_isnan(result) ? std::bit_cast<T>(~(kQuietBit - 1)) : result;
    }
    return __builtin_isnan(first) ? std::bit_cast<T>(std::bit_cast<uint64_t>(first) | kQuietBit) : result;
  } else {
    return result;
  }
}

/// The loop over the lanes for one lambda. For x86 it is compiled twice: for any host, and for one with AVX2.
template <class Function, class Signature>
struct Lanewise;

template <class Function, class Result, class... Inputs>
struct Lanewise<Function, Result (Function::*)(Inputs...) const> {
  template <size_t... Index>
  [[gnu::always_inline]] static void run(const Operation& operation, Row* rows, const LaneWords& active,
                                         std::index_sequence<Index...> /*indices*/) {
    const std::array<const Row*, sizeof...(Inputs)> inputs{&rows[operation.inputs[Index]]...};
    Row& result = rows[operation.results[0]];

    // The result may share its row with an input, but no lane depends on another, so the loop can be vectorised.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      const auto bits = resultBits(Function{}(readLane<Inputs>(*inputs[Index], lane)...));
      // Blend with the active mask, because a branch would prevent vectorisation.
      const auto blend = [&](LaneWords& words, uint32_t word) { words[lane] ^= (words[lane] ^ word) & active[lane]; };
      if constexpr (std::is_same_v<Result, WordPair>) {
        blend(result.low, bits.low);
        blend(result.high, bits.high);
      } else {
        blend(result.low, static_cast<uint32_t>(bits));
        if constexpr (sizeof(bits) == 8) blend(result.high, static_cast<uint32_t>(bits >> 32));
      }
    }
  }

  [[gnu::flatten]] static void baseline(const Operation& operation, Row* rows, const LaneWords& active) {
    run(operation, rows, active, std::index_sequence_for<Inputs...>{});
  }

#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] static void avx2(const Operation& operation, Row* rows,
                                                                         const LaneWords& active) {
    run(operation, rows, active, std::index_sequence_for<Inputs...>{});
  }
#endif
};

/// Whether the host has AVX2, and also FMA and BMI2.
bool hostHasAvx2();

/// Returns the handler that applies a lambda to every lane. The lambda's parameter types say how the inputs are read.
/// The lambda runs on inactive lanes too, so it must be safe for any input.
template <class Function>
Handler lanewise(Function /*function*/) {
  using Loop = Lanewise<Function, decltype(&Function::operator())>;
#ifdef __x86_64__
  if (hostHasAvx2()) return &Loop::avx2;
#endif
  return &Loop::baseline;
}

}  // namespace warpwalk::cpu
