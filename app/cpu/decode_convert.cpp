#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "cpu/decode.hpp"

// A conversion widens its source to 64 bits, which loses nothing, and then narrows that to its result.
namespace warpwalk::cpu {
namespace {

template <class Make>
Handler forAnyInteger(PtxType type, Make make) {
  if (type.bytes > 1) return forInteger(type, make);
  return type.isSigned() ? make.template operator()<int8_t>() : make.template operator()<uint8_t>();
}

Handler widenHandler(PtxType from) {
  if (from.isFloat()) {
    return forFloat(from, []<class T>() { return lanewise([](T a) { return static_cast<double>(a); }); });
  }
  if (from.scalar() == Scalar::I32) {
    return lanewise([](int32_t a) { return WordPair{static_cast<uint32_t>(a), static_cast<uint32_t>(a >> 31)}; });
  }
  return forAnyInteger(from, []<class T>() { return lanewise([](T a) { return static_cast<int64_t>(a); }); });
}

Handler wholeNumberHandler(std::string_view rounding) {
  if (rounding == "rzi") return lanewise([](double a) { return withNanOf(std::trunc(a), a); });
  if (rounding == "rmi") return lanewise([](double a) { return withNanOf(std::floor(a), a); });
  if (rounding == "rpi") return lanewise([](double a) { return withNanOf(std::ceil(a), a); });
  return lanewise([](double a) { return std::nearbyint(a); });
}

template <class To, class From>
To clampedInteger(From a) {
  using Limits = std::numeric_limits<To>;
  return std::cmp_less(a, +Limits::min())      ? Limits::min()
         : std::cmp_greater(a, +Limits::max()) ? Limits::max()
                                               : static_cast<To>(a);
}

/// NaN gives 0, or the sign bit alone when the source or the result has 64 bits.
template <class To, bool kFromDouble>
To clampedFloat(double a) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(a)) {
    return kFromDouble || sizeof(To) == 8 ? static_cast<To>(uint64_t{1} << (8 * sizeof(To) - 1)) : To{0};
  }
  // 2^digits is exact, where the largest value itself may not be.
  constexpr double kBeyond = 2 * static_cast<double>(uint64_t{1} << (Limits::digits - 1));
  return a >= kBeyond ? Limits::max() : a <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<To>(a);
}

void expandFromInteger(Expansion& x, PtxType to, PtxType from) {
  const bool saturates = x.mnemonic.take("sat");
  const Handler truncate = forAnyInteger(to, []<class T>() { return lanewise([](T a) { return a; }); });
  if (!to.isFloat() && !saturates && to.bytes <= from.bytes) return x.direct(truncate);
  if (!to.isFloat() && !saturates && to.bytes == 8) return x.direct(widenHandler(from));

  const uint32_t wide = x.step(widenHandler(from), x.inputs);
  if (!to.isFloat()) {
    const Handler clamp = forAnyInteger(to, [&]<class T>() {
      return from.isSigned() ? lanewise([](int64_t a) { return clampedInteger<T>(a); })
                             : lanewise([](uint64_t a) { return clampedInteger<T>(a); });
    });
    return x.add(saturates ? clamp : truncate, x.results[0], {wide});
  }
  x.add(forFloat(to,
                 [&]<class T>() {
                   return from.scalar() == Scalar::U64 ? lanewise([](uint64_t a) { return static_cast<T>(a); })
                                                       : lanewise([](int64_t a) { return static_cast<T>(a); });
                 }),
        x.results[0], {wide}, takeRounding(x.mnemonic));
  if (saturates) x.add(saturateHandler(to), x.results[0], x.results);
}

void expandFromFloat(Expansion& x, PtxType to, PtxType from, bool flushes) {
  const bool saturates = x.mnemonic.take("sat");
  if (from.brain && to.scalar() == Scalar::F32) return x.direct(lanewise([](uint32_t a) { return a << 16; }));
  uint32_t source = x.inputs[0];
  // The hardware flushes with an operation of its own, which gives every NaN the same bits.
  if (flushes && from.bytes == 4) {
    source = x.step(lanewise([](float a) { return a; }), {x.step(flushHandler(from), {source})});
  }
  uint32_t wide = x.step(widenHandler(from), {source});
  const std::string_view whole = x.mnemonic.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  if (!whole.empty()) wide = x.step(wholeNumberHandler(whole), {wide});
  if (!to.isFloat()) {
    return x.add(forAnyInteger(to,
                               [&]<class T>() {
                                 return from.bytes == 8 ? lanewise([](double a) { return clampedFloat<T, true>(a); })
                                                        : lanewise([](double a) { return clampedFloat<T, false>(a); });
                               }),
                 x.results[0], {wide});
  }
  // Only from double precision does a NaN keep its payload.
  const Handler narrow = forFloat(to, [&]<class T>() {
    return from.bytes == 8 ? lanewise([](double a) { return std::bit_cast<BitsOf<T>>(static_cast<T>(a)); })
                           : lanewise([](double a) { return static_cast<T>(a); });
  });
  const int rounding = takeRounding(x.mnemonic);
  if (flushes && to.bytes == 4) {
    const uint32_t twice = x.step(narrow, {x.step(doublingHandler({PtxType::Kind::Float, 8}), {wide})}, rounding);
    x.add(flushResultHandler(to), x.results[0], {x.step(narrow, {wide}, rounding), twice});
  } else {
    x.add(narrow, x.results[0], {wide}, rounding);
  }
  if (saturates) x.add(saturateHandler(to), x.results[0], x.results);
  if (x.mnemonic.take("relu")) x.add(reluHandler(to), x.results[0], x.results);
}

}  // namespace

void decodeConvert(Expansion& x) {
  if (!x.is("cvt", 1) || x.mnemonic.types().size() != 2) return;
  const PtxType to = x.mnemonic.types()[0];
  const PtxType from = x.type();
  const bool flushes = x.mnemonic.take("ftz");
  from.isFloat() ? expandFromFloat(x, to, from, flushes) : expandFromInteger(x, to, from);
}

}  // namespace warpwalk::cpu
