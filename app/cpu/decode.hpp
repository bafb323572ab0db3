#pragma once

#include <bit>
#include <functional>
#include <initializer_list>
#include <type_traits>

#include "cpu/code.hpp"

// Internal: how arithmetic instructions become loops over 32 lanes.
namespace warpwalk::cpu {

using Half = _Float16;
using BrainHalf = __bf16;

/// One instruction on its way to becoming operations. A decoder takes the modifiers that it understands and adds
/// operations; the instruction is refused if it adds none or leaves a modifier.
class Expansion {
 public:
  Expansion(std::string_view text, std::function<uint32_t()> scratchRow, std::function<uint32_t(uint64_t)> constantRow,
            uint32_t carryRow)
      : mnemonic(text), carry(carryRow), constant(std::move(constantRow)), newScratch(std::move(scratchRow)) {}

  Mnemonic mnemonic;
  std::vector<uint32_t> results;  ///< Rows.
  std::vector<uint32_t> inputs;
  uint32_t carry;
  std::function<uint32_t(uint64_t)> constant;  ///< The row that holds these bits.
  std::function<uint32_t()> newScratch;
  std::vector<Operation> operations;

  [[nodiscard]] bool is(std::string_view base, size_t inputCount) const {
    return mnemonic.base() == base && inputs.size() == inputCount;
  }
  [[nodiscard]] PtxType type() const { return mnemonic.types().back(); }

  /// A null handler makes the whole instruction unsupported.
  void add(Handler handler, uint32_t result, const std::vector<uint32_t>& from, int rounding = 0);
  /// Computes into a scratch row, and returns that.
  uint32_t step(Handler handler, const std::vector<uint32_t>& from, int rounding = 0) {
    const uint32_t row = newScratch();
    add(handler, row, from, rounding);
    return row;
  }
  /// The whole instruction as one operation.
  void direct(Handler handler) { add(handler, results[0], inputs); }
};

void decodeInteger(Expansion& expansion);
void decodeBits(Expansion& expansion);
void decodeFloat(Expansion& expansion);
void decodeCompare(Expansion& expansion);
void decodeConvert(Expansion& expansion);
void decodeVideo(Expansion& expansion);

/// Takes `.rn`, `.rz`, `.rm` or `.rp`.
int takeRounding(Mnemonic& mnemonic);
/// `.ftz`: subnormal numbers become zero.
Handler flushHandler(PtxType type);
/// Flushes a result, given what the operation makes of twice its size. A number counts as subnormal if it only reaches
/// the smallest normal one through the coarser rounding down there.
Handler flushResultHandler(PtxType type);
Handler doublingHandler(PtxType type);
/// `.sat`: into [0, 1], with NaN as 0.
Handler saturateHandler(PtxType type);
/// `.relu`: what is negative becomes zero.
Handler reluHandler(PtxType type);
Handler copyHandler(uint32_t bytes);
/// The word with these two halves, and the high half of a word.
Handler joinHalvesHandler();
Handler highHalfHandler();

/// A 64-bit value as a row holds it. Address arithmetic on these needs no shuffling of vectors.
struct WordPair {
  uint32_t low;
  uint32_t high;
};

/// The unsigned integer of the same size.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

template <class T>
inline constexpr bool kIsFloat = std::is_floating_point_v<T> || std::is_same_v<T, Half> || std::is_same_v<T, BrainHalf>;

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

/// Every NaN that the hardware computes in half or single precision has the same bits.
template <class T>
[[gnu::always_inline]] inline auto resultBits(T value) {
  if constexpr (std::is_same_v<T, WordPair>) {
    return value;
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (kIsFloat<T>) {
    constexpr uint32_t kNan = sizeof(T) == 4 ? 0x7fffffff : 0x7fff;
    return __builtin_isnan(static_cast<float>(value)) ? kNan : uint32_t{std::bit_cast<BitsOf<T>>(value)};
  } else {
    return static_cast<uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): registers hold it sign-extended
  }
}

/// In double precision, the hardware passes on the first of these operands that is a NaN, and makes it a quiet one. The
/// host's choice would depend on its compiler.
template <class T, class... Others>
[[gnu::always_inline]] inline T withNanOf(T result, T first, Others... others) {
  if constexpr (sizeof(T) == 8) {
    if constexpr (sizeof...(others) > 0) result = withNanOf(result, others...);
    return __builtin_isnan(first) ? std::bit_cast<T>(std::bit_cast<uint64_t>(first) | uint64_t{1} << 51) : result;
  } else {
    return result;
  }
}

template <class Function, class Signature>
struct Lanewise;

template <class Function, class Result, class... Inputs>
struct Lanewise<Function, Result (Function::*)(Inputs...) const> {
  template <size_t... Index>
  [[gnu::always_inline]] static void run(const Operation& operation, Row* rows, const LaneWords& active,
                                         std::index_sequence<Index...> /*indices*/) {
    const std::array<const Row*, sizeof...(Inputs)> inputs{&rows[operation.inputs[Index]]...};
    Row& result = rows[operation.results[0]];
    // A result may share its row with an input, but no lane touches another's.
#pragma GCC ivdep
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      const auto bits = resultBits(Function{}(readLane<Inputs>(*inputs[Index], lane)...));
      const auto set = [&](LaneWords& words, uint32_t word) { words[lane] ^= (words[lane] ^ word) & active[lane]; };
      if constexpr (std::is_same_v<Result, WordPair>) {
        set(result.low, bits.low);
        set(result.high, bits.high);
      } else {
        set(result.low, static_cast<uint32_t>(bits));
        if constexpr (sizeof(bits) == 8) set(result.high, static_cast<uint32_t>(bits >> 32));
      }
    }
  }

  [[gnu::flatten]] static void baseline(const Operation& operation, Row* rows, const LaneWords& active) {
    run(operation, rows, active, std::index_sequence_for<Inputs...>{});
  }

  [[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] static void wide(const Operation& operation, Row* rows,
                                                                         const LaneWords& active) {
    run(operation, rows, active, std::index_sequence_for<Inputs...>{});
  }
};

bool hasWideVectors();

/// The handler that applies a lambda to every lane. The lambda's parameter types say how the inputs are read. It runs
/// on inactive lanes too, so it must be safe for any input.
template <class Function>
Handler lanewise(Function /*function*/) {
  using Loop = Lanewise<Function, decltype(&Function::operator())>;
  return hasWideVectors() ? &Loop::wide : &Loop::baseline;
}

/// Calls `make.operator()<T>()` with the C++ type of a PTX integer of 16 bits or more, ignoring its sign.
template <class Make>
Handler forUnsigned(PtxType type, Make make) {
  switch (type.bytes) {
    case 2: return make.template operator()<uint16_t>();
    case 4: return make.template operator()<uint32_t>();
    case 8: return make.template operator()<uint64_t>();
    default: return nullptr;
  }
}

template <class Make>
Handler forInteger(PtxType type, Make make) {
  if (!type.isSigned()) return forUnsigned(type, make);
  return forUnsigned(type, [&]<class T>() { return make.template operator()<std::make_signed_t<T>>(); });
}

template <class Make>
Handler forFloat(PtxType type, Make make) {
  switch (type.isFloat() ? type.bytes : 0) {
    case 2: return type.brain ? make.template operator()<BrainHalf>() : make.template operator()<Half>();
    case 4: return make.template operator()<float>();
    case 8: return make.template operator()<double>();
    default: return nullptr;
  }
}

}  // namespace warpwalk::cpu
