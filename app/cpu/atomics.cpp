#include "cpu/atomics.hpp"

#include <cmath>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

template <class T>
uint64_t addHalves(uint64_t a, uint64_t b) {
  const auto number = [](uint64_t bits) { return double{std::bit_cast<T>(static_cast<uint16_t>(bits))}; };
  return resultBits(static_cast<T>(number(a) + number(b)));
}

uint64_t addFloats(PtxType type, uint64_t first, uint64_t second, Space space) {
  if (type.packed) {
    return addFloats(type.part(), first, second, space) | addFloats(type.part(), first >> 16, second >> 16, space)
                                                              << 16;
  }
  if (type.bytes == 2) return type.brain ? addHalves<BrainHalf>(first, second) : addHalves<Half>(first, second);
  const Value a{type.scalar(), first};
  const Value b{type.scalar(), second};
  if (type.bytes == 8) {
    // Global memory's adder leaves a NaN as it is.
    if (space == Space::Global && (std::isnan(a.number()) || std::isnan(b.number()))) {
      return std::isnan(b.number()) ? second : first;
    }
    return resultBits(withNanOf(a.number() + b.number(), a.number(), b.number()));
  }
  // In global memory, the hardware's single-precision adder has no subnormal numbers.
  const auto flushed = [space](float x) {
    return space == Space::Global && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
  };
  return resultBits(flushed(flushed(static_cast<float>(a.number())) + flushed(static_cast<float>(b.number()))));
}

}  // namespace

bool decodeAtomic(Mnemonic& mnemonic, Operation& operation) {
  constexpr std::array<std::string_view, 10> kNames{"add",  "and", "or",  "xor", "cas",
                                                    "exch", "inc", "dec", "min", "max"};
  for (size_t kind = 0; kind < kNames.size(); ++kind) {
    if (!mnemonic.take(kNames[kind])) continue;
    operation.atomic = static_cast<AtomicKind>(kind);
    // PTX has no such forms. They are for measuring how much a kernel's result owes to rounding.
    if (operation.type.isFloat()) operation.rounding = takeRounding(mnemonic);
    return !operation.type.isFloat() || operation.atomic == AtomicKind::Add;
  }
  return false;
}

uint64_t combine(AtomicKind kind, PtxType type, uint64_t old, uint64_t operand, uint64_t swap, Space space) {
  const bool below = type.isSigned() ? signExtend(operand, type.bytes) < signExtend(old, type.bytes) : operand < old;
  switch (kind) {
    case AtomicKind::Add:
      return type.isFloat() ? addFloats(type, old, operand, space) : lowBytes(old + operand, type.bytes);
    case AtomicKind::And: return old & operand;
    case AtomicKind::Or: return old | operand;
    case AtomicKind::Xor: return old ^ operand;
    case AtomicKind::CompareAndSwap: return old == operand ? swap : old;
    case AtomicKind::Exchange: return operand;
    case AtomicKind::Increment: return old >= operand ? 0 : old + 1;
    case AtomicKind::Decrement: return old == 0 || old > operand ? operand : old - 1;
    case AtomicKind::Min: return below ? operand : old;
    case AtomicKind::Max: return below ? old : operand;
  }
  return old;
}

}  // namespace warpwalk::cpu
