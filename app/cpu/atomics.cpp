#include "cpu/atomics.hpp"

#include <cmath>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

uint64_t addFloats(Value a, Value b, Space space) {
  if (a.type == Scalar::F64) return resultBits(a.number() + b.number());
  if (a.type == Scalar::F16) return resultBits(static_cast<Half>(a.number() + b.number()));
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
    return !operation.type.isFloat() || operation.atomic == AtomicKind::Add;
  }
  return false;
}

uint64_t combine(AtomicKind kind, PtxType type, uint64_t old, uint64_t operand, uint64_t swap, Space space) {
  const bool below = type.isSigned() ? signExtend(operand, type.bytes) < signExtend(old, type.bytes) : operand < old;
  switch (kind) {
    case AtomicKind::Add:
      return type.isFloat() ? addFloats({type.scalar(), old}, {type.scalar(), operand}, space)
                            : lowBytes(old + operand, type.bytes);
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
