// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

/// An integer with the signedness of T that holds the full product of two Ts.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, Int128, Unsigned128>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

/// An unsigned integer that holds a T. It has at least 32 bits, so that it wraps instead of being promoted to `int`.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

enum class SumKind : uint8_t { Add, Subtract };

/// Whether an instruction reads the carry flag, as `addc` does, and whether it writes it, as `.cc` asks.
struct CarryUse {
  bool in = false;
  bool out = false;
};

Handler addHandler(PtxType type) {
  if (type.bytes == 8) {
    return lanewise([](WordPair a, WordPair b) {
      const uint32_t low = a.low + b.low;
      const uint32_t carry = low < a.low ? 1 : 0;
      return WordPair{low, a.high + b.high + carry};
    });
  }
  return forUnsigned(type, []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a + b; }); });
}

/// Returns the handler of `mul`, where `part` is the modifier that says which bits of the product to keep.
Handler productHandler(PtxType type, std::string_view part) {
  if (part == "lo") {
    return forUnsigned(type, []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a * b; }); });
  }
  if (part == "hi") {
    return forInteger(type, []<class T>() {
      return lanewise([](T a, T b) { return static_cast<T>(Wide<T>{a} * b >> (8 * sizeof(T))); });
    });
  }
  if (part != "wide" || type.bytes == 8) return nullptr;
  return forInteger(type,
                    []<class T>() { return lanewise([](T a, T b) { return static_cast<uint64_t>(Wide<T>{a} * b); }); });
}

/// Returns the handler of `mul24`. Of the 48 bits of the product, "hi" keeps the highest 32, and "lo" the lowest 32.
Handler product24Handler(PtxType type, std::string_view part) {
  if (part == "hi") {
    return type.isSigned()
               ? lanewise([](uint32_t a, uint32_t b) { return (signExtend(a, 3) * signExtend(b, 3)) >> 16; })
               : lanewise([](uint32_t a, uint32_t b) { return (lowBytes(a, 3) * lowBytes(b, 3)) >> 16; });
  }
  return type.isSigned() ? lanewise([](uint32_t a, uint32_t b) { return signExtend(a, 3) * signExtend(b, 3); })
                         : lanewise([](uint32_t a, uint32_t b) { return lowBytes(a, 3) * lowBytes(b, 3); });
}

/// Emits the sum or the difference of two rows, with the carry flag. The hardware subtracts by adding the complement
/// and one, so its flag is set when nothing is borrowed. That shows in code that follows a subtraction with `addc`.
void expandWithCarry(Expansion& inst, SumKind kind, uint32_t left, uint32_t right, CarryUse carry) {
  const PtxType type = inst.type();
  const Handler addWithCarry =
      forUnsigned(type, []<class T>() { return lanewise([](T a, T b, bool c) { return static_cast<T>(a + b + c); }); });
  const Handler overflows = forUnsigned(type, []<class T>() {
    return lanewise([](T a, T b, bool c) { return Wide<T>{a} + b + c > std::numeric_limits<T>::max(); });
  });

  const bool subtracts = kind == SumKind::Subtract;
  if (subtracts) right = inst.emitTemporary(lanewise([](uint64_t b) { return ~b; }), {right});
  const uint32_t carryIn = carry.in ? inst.carryRow : inst.constantRow(uint64_t{subtracts});

  // The result may share its row with an input, so it is written only after the carry has been computed.
  const uint32_t sum = inst.emitTemporary(addWithCarry, {left, right, carryIn});
  if (carry.out) inst.emit(overflows, inst.carryRow, {left, right, carryIn});
  inst.emit(copyHandler(type.bytes), inst.results[0], {sum});
}

/// Takes `.sat`, which only the type `.s32` allows.
bool takeSaturation(Expansion& inst) { return inst.type().scalar() == Scalar::I32 && inst.mnemonic.take("sat"); }

Handler saturatingHandler(SumKind kind) {
  if (kind == SumKind::Subtract) {
    return lanewise([](int32_t a, int32_t b) { return std::clamp<int64_t>(int64_t{a} - b, INT32_MIN, INT32_MAX); });
  }
  return lanewise([](int32_t a, int32_t b) { return std::clamp<int64_t>(int64_t{a} + b, INT32_MIN, INT32_MAX); });
}

/// Expands `add`, `addc`, `sub` and `subc`.
void expandSum(Expansion& inst, SumKind kind) {
  const CarryUse carry{.in = inst.mnemonic.base().ends_with('c'), .out = inst.mnemonic.take("cc")};
  if (carry.in || carry.out) return expandWithCarry(inst, kind, inst.inputs[0], inst.inputs[1], carry);
  if (takeSaturation(inst)) return inst.emitWhole(saturatingHandler(kind));
  if (kind == SumKind::Add) return inst.emitWhole(addHandler(inst.type()));
  inst.emitWhole(
      forUnsigned(inst.type(), []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a - b; }); }));
}

/// Expands `mul`, `mul24`, `mad`, `mad24` and `madc`.
void expandProduct(Expansion& inst) {
  const std::string_view part = inst.mnemonic.takeOneOf({"lo", "hi", "wide"});
  const Handler multiply =
      inst.mnemonic.base().ends_with("24") ? product24Handler(inst.type(), part) : productHandler(inst.type(), part);
  if (inst.inputs.size() == 2) return inst.emitWhole(multiply);

  // A third input is added to the product.
  const uint32_t product = inst.emitTemporary(multiply, {inst.inputs[0], inst.inputs[1]});
  const CarryUse carry{.in = inst.mnemonic.base() == "madc", .out = inst.mnemonic.take("cc")};
  if (carry.in || carry.out) return expandWithCarry(inst, SumKind::Add, product, inst.inputs[2], carry);

  PtxType sumType = inst.type();
  if (part == "wide") sumType.bytes *= 2;
  const Handler add = takeSaturation(inst) ? saturatingHandler(SumKind::Add) : addHandler(sumType);
  inst.emit(add, inst.results[0], {product, inst.inputs[2]});
}

/// Expands `min` and `max`.
void expandMinOrMax(Expansion& inst) {
  const Handler min =
      forInteger(inst.type(), []<class T>() { return lanewise([](T a, T b) { return a < b ? a : b; }); });
  const Handler max =
      forInteger(inst.type(), []<class T>() { return lanewise([](T a, T b) { return a > b ? a : b; }); });
  inst.emitWhole(inst.is("max", 2) ? max : min);
  if (inst.mnemonic.take("relu")) inst.emit(max, inst.results[0], {inst.results[0], inst.constantRow(0)});
}

/// Negates with wrap-around, so that the lowest value causes no overflow.
template <class T>
T negate(T a) {
  return static_cast<T>(Wrapping<T>{0} - static_cast<Wrapping<T>>(a));
}

/// The ISA leaves division by zero unspecified, and the hardware gives all ones. Dividing by -1 is a special case
/// because it can overflow on the host.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : static_cast<T>(a / b);
}

/// Has the same two special cases as quotient(). The hardware's remainder of a division by zero is all ones too.
template <class T>
T remainderOf(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
}

}  // namespace

void decodeInteger(Expansion& inst) {
  const PtxType type = inst.type();
  if (type.isFloat()) return;
  const auto asInteger = [&](auto make) { inst.emitWhole(forInteger(type, make)); };

  if (inst.is("add", 2) || inst.is("addc", 2)) return expandSum(inst, SumKind::Add);
  if (inst.is("sub", 2) || inst.is("subc", 2)) return expandSum(inst, SumKind::Subtract);
  if (inst.is("mul", 2) || inst.is("mad", 3) || inst.is("madc", 3) || inst.is("mul24", 2) || inst.is("mad24", 3)) {
    return expandProduct(inst);
  }
  if (inst.is("div", 2)) return asInteger([]<class T>() { return lanewise([](T a, T b) { return quotient(a, b); }); });
  if (inst.is("rem", 2)) {
    return asInteger([]<class T>() { return lanewise([](T a, T b) { return remainderOf(a, b); }); });
  }
  if (inst.is("neg", 1)) return asInteger([]<class T>() { return lanewise([](T a) { return negate(a); }); });
  if (inst.is("abs", 1)) {
    return asInteger([]<class T>() { return lanewise([](T a) { return a > 0 ? a : negate(a); }); });
  }
  if (inst.is("min", 2) || inst.is("max", 2)) return expandMinOrMax(inst);

  // The sum of absolute differences is c + |a - b|.
  if (inst.is("sad", 3)) {
    return asInteger([]<class T>() {
      return lanewise([](T a, T b, Wrapping<T> c) {
        return c + static_cast<Wrapping<T>>(std::max(a, b)) - static_cast<Wrapping<T>>(std::min(a, b));
      });
    });
  }
}

}  // namespace warpwalk::cpu
