#include <cfenv>
#include <cmath>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

/// Half precision is computed in double, which holds each exact result closely enough to round only once.
template <class T>
using Working = std::conditional_t<sizeof(T) == 2, double, T>;

template <class T>
constexpr BitsOf<T> kSignBit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

template <class T>
constexpr int kFractionBits = sizeof(T) == 8            ? 52
                              : sizeof(T) == 4          ? 23
                              : std::is_same_v<T, Half> ? 10
                                                        : 7;

/// The smaller or the larger, ignoring a NaN, with -0 below +0.
template <bool kLarger, class T>
T extreme(T first, T second) {
  const Working<T> a = first;
  const Working<T> b = second;
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? withNanOf(second, second) : first;
  if (a == b) return std::signbit(a) != kLarger ? first : second;
  return (a > b) == kLarger ? first : second;
}

template <class T>
T multiplyAndAdd(T a, T b, T c) {
  if constexpr (sizeof(T) > 2) {
    return std::fma(a, b, c);
  } else {
    // The product is exact. What the sum loses must still break a tie, so an inexact sum is made odd.
    const double product = double{a} * double{b};
    const double sum = product + double{c};
    const double fromC = sum - product;
    const double lost = (product - (sum - fromC)) + (double{c} - fromC);
    const bool even = (std::bit_cast<uint64_t>(sum) & 1) == 0;
    return static_cast<T>(even && std::fabs(lost) > 0 ? std::nextafter(sum, lost * INFINITY) : sum);
  }
}

Handler exactHandler(const Expansion& x) {
  const auto each = [&](auto make) { return forFloat(x.type(), make); };
  if (x.is("add", 2)) {
    return each([]<class T>() {
      return lanewise([](T a, T b) { return withNanOf(static_cast<T>(Working<T>{a} + b), b, a); });
    });
  }
  if (x.is("sub", 2)) {
    return each([]<class T>() {
      return lanewise([](T a, T b) { return withNanOf(static_cast<T>(Working<T>{a} - b), b, a); });
    });
  }
  if (x.is("mul", 2)) {
    return each([]<class T>() {
      return lanewise([](T a, T b) { return withNanOf(static_cast<T>(Working<T>{a} * b), b, a); });
    });
  }
  if (x.is("div", 2)) {
    return each([]<class T>() {
      return lanewise([](T a, T b) { return withNanOf(static_cast<T>(Working<T>{a} / b), a, b); });
    });
  }
  if (x.is("fma", 3) || x.is("mad", 3)) {
    return each(
        []<class T>() { return lanewise([](T a, T b, T c) { return withNanOf(multiplyAndAdd(a, b, c), b, c, a); }); });
  }
  if (x.is("rcp", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(1 / Working<T>{a}); }); });
  }
  if (x.is("sqrt", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::sqrt(Working<T>{a})); }); });
  }
  if (x.is("neg", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return withNanOf(static_cast<T>(-a), a); }); });
  }
  if (x.is("abs", 1)) {
    return each(
        []<class T>() { return lanewise([](T a) { return withNanOf(static_cast<T>(std::fabs(Working<T>{a})), a); }); });
  }
  if (x.is("min", 2)) return each([]<class T>() { return lanewise([](T a, T b) { return extreme<false>(a, b); }); });
  if (x.is("max", 2)) return each([]<class T>() { return lanewise([](T a, T b) { return extreme<true>(a, b); }); });
  if (x.is("copysign", 2)) {
    return each([]<class T>() {
      return lanewise([](BitsOf<T> sign, BitsOf<T> b) {
        return static_cast<BitsOf<T>>((sign & kSignBit<T>) | (b & (kSignBit<T> - 1)));
      });
    });
  }
  return nullptr;
}

/// It multiplies by a reciprocal, which for the largest divisors is zero.
Handler fastDivisionHandler() {
  return lanewise([](float a, float b) { return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; });
}

/// The ISA allows these an error, and the nearest result is within it.
Handler approximateHandler(const Expansion& x) {
  const auto each = [&](auto make) { return forFloat(x.type(), make); };
  if (x.is("rsqrt", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); }); });
  }
  if (x.is("sin", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::sin(double{a})); }); });
  }
  if (x.is("cos", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::cos(double{a})); }); });
  }
  if (x.is("lg2", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::log2(double{a})); }); });
  }
  if (x.is("ex2", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::exp2(double{a})); }); });
  }
  if (x.is("tanh", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::tanh(double{a})); }); });
  }
  return exactHandler(x);
}

}  // namespace

int takeRounding(Mnemonic& mnemonic) {
  const std::string_view mode = mnemonic.takeOneOf({"rn", "rz", "rm", "rp"});
  return mode == "rz" ? FE_TOWARDZERO : mode == "rm" ? FE_DOWNWARD : mode == "rp" ? FE_UPWARD : FE_TONEAREST;
}

Handler flushHandler(PtxType type) {
  return forFloat(type, []<class T>() {
    return lanewise([](BitsOf<T> bits) {
      return static_cast<BitsOf<T>>((bits & (kSignBit<T> - 1)) >> kFractionBits<T> == 0 ? bits & kSignBit<T> : bits);
    });
  });
}

Handler flushResultHandler(PtxType type) {
  return forFloat(type, []<class T>() {
    return lanewise([](BitsOf<T> bits, BitsOf<T> twice) {
      const auto exponentOf = [](BitsOf<T> number) { return (number & (kSignBit<T> - 1)) >> kFractionBits<T>; };
      return static_cast<BitsOf<T>>(
          exponentOf(bits) == 0 || (exponentOf(bits) == 1 && exponentOf(twice) == 1) ? bits & kSignBit<T> : bits);
    });
  });
}

Handler doublingHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return static_cast<T>(Working<T>{a} * 2); }); });
}

Handler saturateHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return a > T{1} ? T{1} : a > T{0} ? a : T{0}; }); });
}

Handler reluHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return a <= T{0} ? T{0} : a; }); });
}

void decodeFloat(Expansion& x) {
  const PtxType type = x.type();
  if (!type.isFloat()) return;
  const std::string_view approximation = x.mnemonic.takeOneOf({"approx", "full"});
  const Handler handler = approximation.empty()                         ? exactHandler(x)
                          : x.is("div", 2) && approximation == "approx" ? fastDivisionHandler()
                                                                        : approximateHandler(x);
  const int rounding = takeRounding(x.mnemonic);
  const bool flushes = x.mnemonic.take("ftz");
  const bool keepsNan = (x.is("min", 2) || x.is("max", 2)) && x.mnemonic.take("NaN");
  std::vector<uint32_t> inputs = x.inputs;
  for (uint32_t& input : inputs) input = flushes ? x.step(flushHandler(type), {input}) : input;
  if (keepsNan) {
    const uint32_t plain = x.step(handler, inputs);
    const Handler spoil =
        forFloat(type, []<class T>() { return lanewise([](T d, T a, T b) { return a <= b || a > b ? d : T(NAN); }); });
    return x.add(spoil, x.results[0], {plain, inputs[0], inputs[1]});
  }
  // `rcp` and `rsqrt`, the only ones that flush doubles, read only the upper half of a double.
  if (flushes && type.bytes == 8) inputs[0] = x.step(lanewise([](uint64_t a) { return a >> 32 << 32; }), {inputs[0]});
  if (flushes && (x.is("mul", 2) || x.is("div", 2) || x.is("fma", 3) || x.is("mad", 3))) {
    std::vector<uint32_t> doubled = inputs;
    for (size_t i = 0; i < doubled.size(); i += 2) doubled[i] = x.step(doublingHandler(type), {inputs[i]});
    x.add(flushResultHandler(type), x.results[0],
          {x.step(handler, inputs, rounding), x.step(handler, doubled, rounding)});
  } else {
    x.add(handler, x.results[0], inputs, rounding);
    if (flushes) x.add(flushHandler(type), x.results[0], x.results);
  }
  if (x.mnemonic.take("sat")) x.add(saturateHandler(type), x.results[0], x.results);
  if (x.mnemonic.take("relu")) x.add(reluHandler(type), x.results[0], x.results);
}

}  // namespace warpwalk::cpu
