#include "cpu/atomics.hpp"

#include <cmath>

#include "cpu/decode/decode.hpp"
#include "trace/collective/mbarrier.hpp"

namespace warpwalk::cpu {
namespace {

template <class T>
T sumOf(T a, T b, Rounding rounding) {
  if (rounding == Rounding::Nearest) return static_cast<T>(a + b);
  return roundedSum<T>(+a, +b, rounding);
}

template <class T>
uint64_t addHalves(uint64_t a, uint64_t b, Rounding rounding) {
  const auto number = [](uint64_t bits) { return std::bit_cast<T>(static_cast<uint16_t>(bits)); };
  return resultBits(sumOf(number(a), number(b), rounding));
}

uint64_t addSingles(uint64_t first, uint64_t second, Space space, Rounding rounding) {
  const auto a = static_cast<float>(Value{Scalar::F32, first}.number());
  const auto b = static_cast<float>(Value{Scalar::F32, second}.number());

  // The hardware's single-precision adder for global memory flushes subnormal inputs and results to zero.
  const auto flushed = [space](float x) {
    return space == Space::Global && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
  };
  return resultBits(flushed(sumOf(flushed(a), flushed(b), rounding)));
}

uint64_t addDoubles(uint64_t first, uint64_t second, Space space, Rounding rounding) {
  const auto a = std::bit_cast<double>(first);
  const auto b = std::bit_cast<double>(second);

  // The adder for global memory passes a NaN on with its bits unchanged.
  if (space == Space::Global && std::isnan(b)) return second;
  if (space == Space::Global && std::isnan(a)) return first;
  return resultBits(propagateNan(sumOf(a, b, rounding), a, b));
}

/// Adds two floating-point values of any type, given as their bits.
uint64_t addFloats(PtxType type, uint64_t first, uint64_t second, Space space, Rounding rounding) {
  if (type.packed) {
    const uint64_t low = addFloats(type.part(), first, second, space, rounding);
    const uint64_t high = addFloats(type.part(), first >> 16, second >> 16, space, rounding);
    return high << 16 | low;
  }
  if (type.bytes == 2) {
    return type.brain ? addHalves<BFloat16>(first, second, rounding) : addHalves<Half>(first, second, rounding);
  }
  return type.bytes == 8 ? addDoubles(first, second, space, rounding) : addSingles(first, second, space, rounding);
}

}  // namespace

bool decodeAtomic(Mnemonic& mnemonic, Operation& operation) {
  constexpr std::array<std::pair<std::string_view, AtomicKind>, 11> kModifiers{{
      {"add", AtomicKind::Add},
      {"and", AtomicKind::And},
      {"or", AtomicKind::Or},
      {"xor", AtomicKind::Xor},
      {"cas", AtomicKind::CompareAndSwap},
      {"exch", AtomicKind::Exchange},
      {"inc", AtomicKind::Increment},
      {"dec", AtomicKind::Decrement},
      {"min", AtomicKind::Min},
      {"max", AtomicKind::Max},
      {"arrive", AtomicKind::Arrive},
  }};
  for (const auto& [modifier, kind] : kModifiers) {
    if (!mnemonic.take(modifier)) continue;
    operation.atomic = kind;
    if (!operation.type.isFloat()) return true;

    // PTX's atomics have no rounding modifier. warpwalk adds one to measure how much a result owes to rounding.
    operation.rounding = takeRounding(mnemonic);
    return kind == AtomicKind::Add;
  }
  return false;
}

uint64_t applyAtomicOperation(const Operation& operation, uint64_t old, uint64_t operand, uint64_t swap, Space space) {
  const PtxType type = operation.type;
  const bool operandIsLess =
      type.isSigned() ? signExtend(operand, type.bytes) < signExtend(old, type.bytes) : operand < old;
  switch (operation.atomic) {
    case AtomicKind::Add:
      return type.isFloat() ? addFloats(type, old, operand, space, operation.rounding)
                            : lowBytes(old + operand, type.bytes);
    case AtomicKind::And: return old & operand;
    case AtomicKind::Or: return old | operand;
    case AtomicKind::Xor: return old ^ operand;
    case AtomicKind::CompareAndSwap: return old == operand ? swap : old;
    case AtomicKind::Exchange: return operand;
    case AtomicKind::Increment: return old >= operand ? 0 : old + 1;
    case AtomicKind::Decrement: return old == 0 || old > operand ? operand : old - 1;
    case AtomicKind::Min: return operandIsLess ? operand : old;
    case AtomicKind::Max: return operandIsLess ? old : operand;
    case AtomicKind::Arrive: return mbarrier::afterArrival(old, operand);
  }
  return old;
}

}  // namespace warpwalk::cpu
