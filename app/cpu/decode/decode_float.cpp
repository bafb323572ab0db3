// Floating-point arithmetic.
#include <cmath>

#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

/// The type in which arithmetic on T is done. The 16-bit types use double, which holds each exact result closely
/// enough that it is in effect rounded only once.
template <class T>
using Working = std::conditional_t<sizeof(T) == 2, double, T>;

template <class T>
constexpr BitsOf<T> kSignBit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

template <class T>
consteval int fractionBits() {
  if (std::is_same_v<T, BFloat16>) return 7;
  if (std::is_same_v<T, Half>) return 10;
  return std::is_same_v<T, float> ? 23 : 52;
}

/// Returns the exponent field of a T, which is 0 for zero and for subnormal numbers.
template <class T>
auto exponentField(BitsOf<T> bits) {
  return (bits & (kSignBit<T> - 1)) >> fractionBits<T>();
}

/// Implements `max` if kMax is set, and otherwise `min`. A NaN loses against a number, and -0 is less than +0.
template <bool kMax, class T>
T minOrMax(T first, T second) {
  const Working<T> a = first;
  const Working<T> b = second;
  if (std::isnan(a)) return propagateNan(second, second);
  if (std::isnan(b)) return first;
  const bool firstIsGreater = a == b ? !std::signbit(a) : a > b;
  return firstIsGreater == kMax ? first : second;
}

template <class T>
T fusedMultiplyAdd(T a, T b, T c) {
  if constexpr (sizeof(T) > 2) {
    return std::fma(a, b, c);
  } else {
    // The product is exact in a double. Knuth's TwoSum gives the rounding error of the sum.
    const double product = double{a} * double{b};
    const double sum = product + double{c};
    const double fromC = sum - product;
    const double error = (product - (sum - fromC)) + (double{c} - fromC);

    // That error must still break a tie when the sum is rounded to T, so an inexact sum is rounded to odd.
    const bool even = (std::bit_cast<uint64_t>(sum) & 1) == 0;
    return static_cast<T>(even && std::fabs(error) > 0 ? std::nextafter(sum, error * INFINITY) : sum);
  }
}

/// Returns the handler of an instruction whose result is correctly rounded, or null for any other instruction.
Handler exactHandler(const Expansion& inst) {
  const auto asFloat = [&](auto make) { return forFloat(inst.type(), make); };

  // Arithmetic. The operands go to propagateNan() in the order in which the hardware prefers their NaNs.
  if (inst.is("add", 2)) {
    return asFloat([]<class T>() {
      return lanewise([](T a, T b) { return propagateNan(static_cast<T>(Working<T>{a} + b), b, a); });
    });
  }
  if (inst.is("sub", 2)) {
    return asFloat([]<class T>() {
      return lanewise([](T a, T b) { return propagateNan(static_cast<T>(Working<T>{a} - b), b, a); });
    });
  }
  if (inst.is("mul", 2)) {
    return asFloat([]<class T>() {
      return lanewise([](T a, T b) { return propagateNan(static_cast<T>(Working<T>{a} * b), b, a); });
    });
  }
  if (inst.is("div", 2)) {
    return asFloat([]<class T>() {
      return lanewise([](T a, T b) { return propagateNan(static_cast<T>(Working<T>{a} / b), a, b); });
    });
  }
  if (inst.is("fma", 3) || inst.is("mad", 3)) {
    return asFloat([]<class T>() {
      return lanewise([](T a, T b, T c) { return propagateNan(fusedMultiplyAdd(a, b, c), b, c, a); });
    });
  }
  if (inst.is("rcp", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(1 / Working<T>{a}); }); });
  }
  if (inst.is("sqrt", 1)) {
    return asFloat([]<class T>() {
      return lanewise([](T a) { return propagateNan(static_cast<T>(std::sqrt(Working<T>{a})), a); });
    });
  }

  // Signs and selections, which need no rounding.
  if (inst.is("neg", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return propagateNan(static_cast<T>(-a), a); }); });
  }
  if (inst.is("abs", 1)) {
    return asFloat([]<class T>() {
      return lanewise([](T a) { return propagateNan(static_cast<T>(std::fabs(Working<T>{a})), a); });
    });
  }
  if (inst.is("min", 2)) {
    return asFloat([]<class T>() { return lanewise([](T a, T b) { return minOrMax<false>(a, b); }); });
  }
  if (inst.is("max", 2)) {
    return asFloat([]<class T>() { return lanewise([](T a, T b) { return minOrMax<true>(a, b); }); });
  }
  if (inst.is("copysign", 2)) {
    return asFloat([]<class T>() {
      return lanewise([](BitsOf<T> sign, BitsOf<T> b) {
        return static_cast<BitsOf<T>>((sign & kSignBit<T>) | (b & (kSignBit<T> - 1)));
      });
    });
  }
  return nullptr;
}

/// Returns the handler of an instruction that rounds up, down or towards zero, or null if it does not round at all.
Handler directedHandler(const Expansion& inst) {
  return forFloat(inst.type(), [&]<class T>() -> Handler {
    using W = Wide<T>;
    if (inst.is("add", 2)) {
      return directed([](Rounding mode, T a, T b) { return propagateNan(roundedSum<T>(+a, +b, mode), b, a); });
    }
    if (inst.is("sub", 2)) {
      return directed([](Rounding mode, T a, T b) { return propagateNan(roundedSum<T>(+a, -b, mode), b, a); });
    }
    if (inst.is("mul", 2)) {
      return directed([](Rounding mode, T a, T b) { return propagateNan(roundedTo<T>(W{+a} * +b, 0, mode), b, a); });
    }
    if (inst.is("fma", 3) || inst.is("mad", 3)) {
      return directed(
          [](Rounding mode, T a, T b, T c) { return propagateNan(roundedSum<T>(W{+a} * +b, +c, mode), b, c, a); });
    }

    // A wide quotient is precise enough never to land on a T that the exact one misses.
    if (inst.is("div", 2)) {
      return directed([](Rounding mode, T a, T b) { return propagateNan(roundedTo<T>(W{+a} / +b, 0, mode), a, b); });
    }
    if (inst.is("rcp", 1)) return directed([](Rounding mode, T a) { return roundedTo<T>(1 / W{+a}, 0, mode); });
    if (inst.is("sqrt", 1)) {
      return directed([](Rounding mode, T a) {
        const W root = +static_cast<T>(std::sqrt(+a));
        return propagateNan(roundedTo<T>(root, +a - root * root, mode), a);
      });
    }
    return nullptr;
  });
}

/// Implements `div.approx`. The hardware multiplies by a reciprocal, which is zero for the largest divisors.
Handler fastDivisionHandler() {
  return lanewise([](float a, float b) { return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; });
}

/// Returns the handler of an instruction with `.approx` or `.full`. The ISA allows these an error, and the nearest
/// result is within it.
Handler approximateHandler(const Expansion& inst) {
  const auto asFloat = [&](auto make) { return forFloat(inst.type(), make); };
  if (inst.is("rsqrt", 1)) {
    return asFloat([]<class T>() {
      return lanewise([](T a) { return propagateNan(static_cast<T>(1 / std::sqrt(double{a})), a); });
    });
  }
  if (inst.is("sin", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::sin(double{a})); }); });
  }
  if (inst.is("cos", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::cos(double{a})); }); });
  }
  if (inst.is("lg2", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::log2(double{a})); }); });
  }
  if (inst.is("ex2", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::exp2(double{a})); }); });
  }
  if (inst.is("tanh", 1)) {
    return asFloat([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::tanh(double{a})); }); });
  }
  return exactHandler(inst);
}

/// Takes `.approx` or `.full`, and returns the handler of the instruction's arithmetic.
Handler takeArithmeticHandler(Expansion& inst, Rounding rounding) {
  if (rounding != Rounding::Nearest) return directedHandler(inst);
  const std::string_view approximation = inst.mnemonic.takeOneOf({"approx", "full"});
  if (approximation.empty()) return exactHandler(inst);
  if (inst.is("div", 2) && approximation == "approx") return fastDivisionHandler();
  return approximateHandler(inst);
}

/// Expands `min.NaN` or `max.NaN`, which give NaN if either input is one.
void expandNanPropagating(Expansion& inst, Handler handler, const std::vector<uint32_t>& inputs) {
  const Handler nanIfUnordered = forFloat(inst.type(), []<class T>() {
    return lanewise([](T result, T a, T b) { return a <= b || a > b ? result : T(NAN); });
  });
  const uint32_t plain = inst.emitTemporary(handler, inputs);
  inst.emit(nanIfUnordered, inst.results[0], {plain, inputs[0], inputs[1]});
}

/// Expands an instruction with `.ftz`, whose `inputs` have been flushed already.
void expandFlushingResult(Expansion& inst, Handler handler, std::vector<uint32_t> inputs, Rounding rounding) {
  const PtxType type = inst.type();
  // Only `rcp` and `rsqrt` flush doubles, and they read only the upper half of their input.
  if (type.bytes == 8) inputs[0] = inst.emitTemporary(lanewise([](uint64_t a) { return a >> 32 << 32; }), {inputs[0]});

  const bool multipliesOrDivides = inst.is("mul", 2) || inst.is("div", 2) || inst.is("fma", 3) || inst.is("mad", 3);
  if (!multipliesOrDivides) {
    inst.emit(handler, inst.results[0], inputs, rounding);
    inst.emit(flushHandler(type), inst.results[0], inst.results);
    return;
  }

  // These can round up to the smallest normal number. To detect that, compute twice the result too, by doubling the
  // first input and any addend.
  std::vector<uint32_t> doubled = inputs;
  for (size_t i = 0; i < doubled.size(); i += 2) doubled[i] = inst.emitTemporary(doublingHandler(type), {inputs[i]});
  const uint32_t unflushed = inst.emitTemporary(handler, inputs, rounding);
  const uint32_t twice = inst.emitTemporary(handler, doubled, rounding);
  inst.emit(flushResultHandler(type), inst.results[0], {unflushed, twice});
}

}  // namespace

Rounding takeRounding(Mnemonic& mnemonic) {
  const std::string_view mode = mnemonic.takeOneOf({"rn", "rz", "rm", "rp"});
  if (mode == "rz") return Rounding::TowardsZero;
  if (mode == "rm") return Rounding::Down;
  if (mode == "rp") return Rounding::Up;
  return Rounding::Nearest;
}

Handler flushHandler(PtxType type) {
  return forFloat(type, []<class T>() {
    return lanewise(
        [](BitsOf<T> bits) { return static_cast<BitsOf<T>>(exponentField<T>(bits) == 0 ? bits & kSignBit<T> : bits); });
  });
}

Handler flushResultHandler(PtxType type) {
  return forFloat(type, []<class T>() {
    return lanewise([](BitsOf<T> bits, BitsOf<T> twice) {
      const bool subnormal = exponentField<T>(bits) == 0;
      const bool roundedUpToNormal = exponentField<T>(bits) == 1 && exponentField<T>(twice) == 1;
      return static_cast<BitsOf<T>>(subnormal || roundedUpToNormal ? bits & kSignBit<T> : bits);
    });
  });
}

Handler doublingHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return static_cast<T>(Working<T>{a} * 2); }); });
}

Handler saturateHandler(PtxType type) {
  return forFloat(type, []<class T>() {
    return lanewise([](T a) {
      if (a > T{1}) return T{1};
      return a > T{0} ? a : T{0};
    });
  });
}

Handler reluHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return a <= T{0} ? T{0} : a; }); });
}

void decodeFloat(Expansion& inst) {
  const PtxType type = inst.type();
  if (!type.isFloat()) return;
  const Rounding rounding = takeRounding(inst.mnemonic);
  const Handler handler = takeArithmeticHandler(inst, rounding);
  const bool flushes = inst.mnemonic.take("ftz");
  const bool propagatesNan = (inst.is("min", 2) || inst.is("max", 2)) && inst.mnemonic.take("NaN");

  std::vector<uint32_t> inputs = inst.inputs;
  if (flushes) {
    for (uint32_t& input : inputs) input = inst.emitTemporary(flushHandler(type), {input});
  }

  if (propagatesNan) return expandNanPropagating(inst, handler, inputs);
  if (flushes) {
    expandFlushingResult(inst, handler, std::move(inputs), rounding);
  } else {
    inst.emit(handler, inst.results[0], inputs, rounding);
  }

  if (inst.mnemonic.take("sat")) inst.emit(saturateHandler(type), inst.results[0], inst.results);
  if (inst.mnemonic.take("relu")) inst.emit(reluHandler(type), inst.results[0], inst.results);
}

}  // namespace warpwalk::cpu
