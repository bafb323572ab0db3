#include <cfenv>
#include <cmath>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

/// Half precision is computed in double, which holds each exact result closely enough to round only once.
template <class T>
using Working = std::conditional_t<std::is_same_v<T, Half>, double, T>;

template <class T>
constexpr BitsOf<T> kSignBit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

/// The smaller or the larger, ignoring a NaN, with -0 below +0.
template <bool kLarger, class T>
T extreme(T first, T second) {
  const Working<T> a = first;
  const Working<T> b = second;
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? second : first;
  if (a == b) return std::signbit(a) != kLarger ? first : second;
  return (a > b) == kLarger ? first : second;
}

Handler exactHandler(const Expansion& x) {
  const auto each = [&](auto make) { return forFloat(x.type(), make); };
  if (x.is("add", 2)) {
    return each([]<class T>() { return lanewise([](T a, T b) { return static_cast<T>(Working<T>{a} + b); }); });
  }
  if (x.is("sub", 2)) {
    return each([]<class T>() { return lanewise([](T a, T b) { return static_cast<T>(Working<T>{a} - b); }); });
  }
  if (x.is("mul", 2)) {
    return each([]<class T>() { return lanewise([](T a, T b) { return static_cast<T>(Working<T>{a} * b); }); });
  }
  if (x.is("div", 2)) {
    return each([]<class T>() { return lanewise([](T a, T b) { return static_cast<T>(Working<T>{a} / b); }); });
  }
  if (x.is("fma", 3) || x.is("mad", 3)) {
    return each([]<class T>() {
      return lanewise(
          [](T a, T b, T c) { return static_cast<T>(std::fma(Working<T>{a}, Working<T>{b}, Working<T>{c})); });
    });
  }
  if (x.is("rcp", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(1 / Working<T>{a}); }); });
  }
  if (x.is("sqrt", 1)) {
    return each([]<class T>() { return lanewise([](T a) { return static_cast<T>(std::sqrt(Working<T>{a})); }); });
  }
  if (x.is("neg", 1)) {
    return each(
        []<class T>() { return lanewise([](T a) { return std::isnan(Working<T>{a}) ? a : static_cast<T>(-a); }); });
  }
  if (x.is("abs", 1)) {
    return each([]<class T>() {
      return lanewise([](T a) { return std::isnan(Working<T>{a}) ? a : static_cast<T>(std::fabs(Working<T>{a})); });
    });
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
      constexpr int kFractionBits = sizeof(T) == 8 ? 52 : sizeof(T) == 4 ? 23 : 10;
      return static_cast<BitsOf<T>>((bits & (kSignBit<T> - 1)) >> kFractionBits == 0 ? bits & kSignBit<T> : bits);
    });
  });
}

Handler saturateHandler(PtxType type) {
  return forFloat(type, []<class T>() { return lanewise([](T a) { return a > T{1} ? T{1} : a > T{0} ? a : T{0}; }); });
}

void decodeFloat(Expansion& x) {
  const PtxType type = x.type();
  if (!type.isFloat()) return;
  const Handler handler = x.mnemonic.takeOneOf({"approx", "full"}).empty() ? exactHandler(x) : approximateHandler(x);
  const int rounding = takeRounding(x.mnemonic);
  const bool flushes = x.mnemonic.take("ftz");
  const bool saturates = x.mnemonic.take("sat");
  if (!flushes && !saturates) return x.add(handler, x.results[0], x.inputs, rounding);

  std::vector<uint32_t> inputs = x.inputs;
  for (uint32_t& input : inputs) input = flushes ? x.step(flushHandler(type), {input}) : input;
  uint32_t result = x.step(handler, inputs, rounding);
  if (flushes && saturates) result = x.step(flushHandler(type), {result});
  x.add(saturates ? saturateHandler(type) : flushHandler(type), x.results[0], {result});
}

}  // namespace warpwalk::cpu
