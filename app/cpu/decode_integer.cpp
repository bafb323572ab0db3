#include <algorithm>
#include <limits>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, Int128, Unsigned128>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

/// At least `unsigned`, so that arithmetic wraps instead of being promoted to `int`.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

Handler addHandler(PtxType type) {
  if (type.bytes == 8) {
    return lanewise([](WordPair a, WordPair b) {
      return WordPair{a.low + b.low, a.high + b.high + (a.low + b.low < a.low ? 1 : 0)};
    });
  }
  return forUnsigned(type, []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a + b; }); });
}

Handler productHandler(PtxType type, std::string_view half) {
  if (half == "lo") {
    return forUnsigned(type, []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a * b; }); });
  }
  if (half == "hi") {
    return forInteger(type, []<class T>() {
      return lanewise([](T a, T b) { return static_cast<T>(Wide<T>{a} * b >> (8 * sizeof(T))); });
    });
  }
  if (half != "wide" || type.bytes == 8) return nullptr;
  return forInteger(type,
                    []<class T>() { return lanewise([](T a, T b) { return static_cast<uint64_t>(Wide<T>{a} * b); }); });
}

Handler product24Handler(PtxType type, bool high) {
  constexpr auto kSigned = [](uint32_t a, uint32_t b) { return signExtend(a, 3) * signExtend(b, 3); };
  constexpr auto kUnsigned = [](uint32_t a, uint32_t b) { return lowBytes(a, 3) * lowBytes(b, 3); };
  if (!high) return type.isSigned() ? lanewise(kSigned) : lanewise(kUnsigned);
  return type.isSigned() ? lanewise([](uint32_t a, uint32_t b) { return (signExtend(a, 3) * signExtend(b, 3)) >> 16; })
                         : lanewise([](uint32_t a, uint32_t b) { return (lowBytes(a, 3) * lowBytes(b, 3)) >> 16; });
}

/// a + b or a - b, taking the carry in and giving it out as asked. The hardware subtracts by adding the complement and
/// one, so its flag is set where nothing is borrowed. That shows in code that follows a subtraction with `addc`.
void expandWithCarry(Expansion& x, uint32_t a, uint32_t b, bool subtracts, bool carryIn, bool carryOut) {
  const PtxType type = x.type();
  if (subtracts) b = x.step(lanewise([](uint64_t q) { return ~q; }), {b});
  const uint32_t in = carryIn ? x.carry : x.constant(subtracts ? 1 : 0);
  const uint32_t sum = x.step(
      forUnsigned(type, []<class T>() { return lanewise([](T p, T q, bool c) { return static_cast<T>(p + q + c); }); }),
      {a, b, in});
  if (carryOut) {
    x.add(forUnsigned(type,
                      []<class T>() {
                        return lanewise(
                            [](T p, T q, bool c) { return Wide<T>{p} + q + c > std::numeric_limits<T>::max(); });
                      }),
          x.carry, {a, b, in});
  }
  x.add(copyHandler(type.bytes), x.results[0], {sum});
}

bool takeSaturation(Expansion& x) { return x.type().scalar() == Scalar::I32 && x.mnemonic.take("sat"); }

Handler saturatingHandler(bool subtracts) {
  return subtracts
             ? lanewise([](int32_t a, int32_t b) { return std::clamp<int64_t>(int64_t{a} - b, INT32_MIN, INT32_MAX); })
             : lanewise([](int32_t a, int32_t b) { return std::clamp<int64_t>(int64_t{a} + b, INT32_MIN, INT32_MAX); });
}

void expandSum(Expansion& x, bool subtracts) {
  const bool carryIn = x.mnemonic.base().ends_with('c');
  const bool carryOut = x.mnemonic.take("cc");
  if (carryIn || carryOut) return expandWithCarry(x, x.inputs[0], x.inputs[1], subtracts, carryIn, carryOut);
  if (takeSaturation(x)) return x.direct(saturatingHandler(subtracts));
  if (!subtracts) return x.direct(addHandler(x.type()));
  x.direct(
      forUnsigned(x.type(), []<class T>() { return lanewise([](Wrapping<T> a, Wrapping<T> b) { return a - b; }); }));
}

void expandProduct(Expansion& x) {
  const std::string_view half = x.mnemonic.takeOneOf({"lo", "hi", "wide"});
  PtxType type = x.type();
  const Handler product =
      x.mnemonic.base().ends_with("24") ? product24Handler(type, half == "hi") : productHandler(type, half);
  if (x.inputs.size() == 2) return x.direct(product);
  const uint32_t row = x.step(product, {x.inputs[0], x.inputs[1]});
  const bool carryIn = x.mnemonic.base() == "madc";
  const bool carryOut = x.mnemonic.take("cc");
  if (carryIn || carryOut) return expandWithCarry(x, row, x.inputs[2], false, carryIn, carryOut);
  if (half == "wide") type.bytes *= 2;
  x.add(takeSaturation(x) ? saturatingHandler(false) : addHandler(type), x.results[0], {row, x.inputs[2]});
}

template <class T>
T negate(T a) {
  return static_cast<T>(Wrapping<T>{0} - static_cast<Wrapping<T>>(a));
}

// The ISA leaves division by zero unspecified; these are the hardware's results.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : static_cast<T>(a / b);
}

template <class T>
T remainderOf(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
}

}  // namespace

void decodeInteger(Expansion& x) {
  const PtxType type = x.type();
  if (type.isFloat()) return;
  const auto each = [&](auto make) { x.direct(forInteger(type, make)); };
  if (x.is("add", 2) || x.is("addc", 2)) return expandSum(x, false);
  if (x.is("sub", 2) || x.is("subc", 2)) return expandSum(x, true);
  if (x.is("mul", 2) || x.is("mad", 3) || x.is("madc", 3) || x.is("mul24", 2) || x.is("mad24", 3)) {
    return expandProduct(x);
  }
  if (x.is("div", 2)) return each([]<class T>() { return lanewise([](T a, T b) { return quotient(a, b); }); });
  if (x.is("rem", 2)) return each([]<class T>() { return lanewise([](T a, T b) { return remainderOf(a, b); }); });
  if (x.is("neg", 1)) return each([]<class T>() { return lanewise([](T a) { return negate(a); }); });
  if (x.is("abs", 1)) return each([]<class T>() { return lanewise([](T a) { return a > 0 ? a : negate(a); }); });
  if (x.is("min", 2) || x.is("max", 2)) {
    const Handler larger = forInteger(type, []<class T>() { return lanewise([](T a, T b) { return a > b ? a : b; }); });
    x.is("max", 2) ? x.direct(larger)
                   : each([]<class T>() { return lanewise([](T a, T b) { return a < b ? a : b; }); });
    if (x.mnemonic.take("relu")) x.add(larger, x.results[0], {x.results[0], x.constant(0)});
    return;
  }
  if (x.is("sad", 3)) {
    return each([]<class T>() {
      return lanewise([](T a, T b, Wrapping<T> c) {
        return c + static_cast<Wrapping<T>>(std::max(a, b)) - static_cast<Wrapping<T>>(std::min(a, b));
      });
    });
  }
}

}  // namespace warpwalk::cpu
