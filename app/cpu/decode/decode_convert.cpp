#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "cpu/decode/decode.hpp"

// The `cvt` instruction. It widens its source to 64 bits, which loses nothing, and then narrows that to its result.
namespace warpwalk::cpu {
namespace {

/// Works as forInteger() does, but also for the 8-bit types, which conversions have and arithmetic does not.
template <class Make>
Handler forAnyInteger(PtxType type, Make make) {
  if (type.bytes > 1) return forInteger(type, make);
  return type.isSigned() ? make.template operator()<int8_t>() : make.template operator()<uint8_t>();
}

/// Returns the handler that widens a floating-point number to a double, or an integer to 64 bits.
Handler widenHandler(PtxType from) {
  if (from.isFloat()) {
    return forFloat(from, []<class T>() { return lanewise([](T a) { return static_cast<double>(a); }); });
  }
  // Widening an int is common in address arithmetic, so it has a handler that vectorises well.
  if (from.scalar() == Scalar::I32) {
    return lanewise([](int32_t a) { return WordPair{static_cast<uint32_t>(a), static_cast<uint32_t>(a >> 31)}; });
  }
  return forAnyInteger(from, []<class T>() { return lanewise([](T a) { return static_cast<int64_t>(a); }); });
}

Handler roundToIntegralHandler(std::string_view rounding) {
  if (rounding == "rzi") return lanewise([](double a) { return propagateNan(std::trunc(a), a); });
  if (rounding == "rmi") return lanewise([](double a) { return propagateNan(std::floor(a), a); });
  if (rounding == "rpi") return lanewise([](double a) { return propagateNan(std::ceil(a), a); });
  return lanewise([](double a) { return std::nearbyint(a); });
}

template <class To, class From>
To saturateInteger(From a) {
  using Limits = std::numeric_limits<To>;
  if (std::cmp_less(a, +Limits::min())) return Limits::min();
  if (std::cmp_greater(a, +Limits::max())) return Limits::max();
  return static_cast<To>(a);
}

/// Converts a number to the integer type To, saturating at its limits. NaN gives 0, or only the highest bit when the
/// source or the result has 64 bits.
template <class To, bool kFromDouble>
To saturateFloat(double a) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(a)) {
    return kFromDouble || sizeof(To) == 8 ? static_cast<To>(uint64_t{1} << (8 * sizeof(To) - 1)) : To{0};
  }

  // A double holds 2^digits exactly, but may not hold the largest value of To, which is one less.
  constexpr double kAboveMax = 2 * static_cast<double>(uint64_t{1} << (Limits::digits - 1));
  if (a >= kAboveMax) return Limits::max();
  if (a <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<To>(a);
}

void expandIntegerToInteger(Expansion& inst, PtxType to, PtxType from) {
  const bool saturates = inst.mnemonic.take("sat");
  const Handler truncate = forAnyInteger(to, []<class T>() { return lanewise([](T a) { return a; }); });
  if (!saturates && to.bytes <= from.bytes) return inst.emitWhole(truncate);
  if (!saturates && to.bytes == 8) return inst.emitWhole(widenHandler(from));

  const Handler saturate = forAnyInteger(to, [&]<class T>() {
    return from.isSigned() ? lanewise([](int64_t a) { return saturateInteger<T>(a); })
                           : lanewise([](uint64_t a) { return saturateInteger<T>(a); });
  });
  const uint32_t wide = inst.emitTemporary(widenHandler(from), inst.inputs);
  inst.emit(saturates ? saturate : truncate, inst.results[0], {wide});
}

template <class T, class Integer>
T nearestToInteger(Integer a) {
  if constexpr (sizeof(T) > 2) {
    return static_cast<T>(a);
  } else {
    // The way to 16 bits leads through a double. Rounding that to odd keeps it from landing on a tie.
    const auto down = roundedTo<double>(static_cast<Quad>(a), 0, Rounding::Down);
    const bool isOdd = (std::bit_cast<uint64_t>(down) & 1) != 0;
    return static_cast<T>(isOdd ? down : roundedTo<double>(static_cast<Quad>(a), 0, Rounding::Up));
  }
}

template <class Integer>
Handler integerToFloatHandler(PtxType to, Rounding rounding) {
  return forFloat(to, [&]<class T>() {
    if (rounding == Rounding::Nearest) return lanewise([](Integer a) { return nearestToInteger<T>(a); });
    return directed([](Rounding mode, Integer a) { return roundedTo<T>(static_cast<Quad>(a), 0, mode); });
  });
}

void expandIntegerToFloat(Expansion& inst, PtxType to, PtxType from) {
  const Rounding rounding = takeRounding(inst.mnemonic);
  const Handler convert = from.scalar() == Scalar::U64 ? integerToFloatHandler<uint64_t>(to, rounding)
                                                       : integerToFloatHandler<int64_t>(to, rounding);
  const uint32_t wide = inst.emitTemporary(widenHandler(from), inst.inputs);
  inst.emit(convert, inst.results[0], {wide}, rounding);
  if (inst.mnemonic.take("sat")) inst.emit(saturateHandler(to), inst.results[0], inst.results);
}

/// Widens a floating-point source to a double, and rounds it to an integral value if a modifier such as `.rzi` asks
/// for that. Returns the row of the double.
uint32_t emitSourceAsDouble(Expansion& inst, PtxType from, bool flushes) {
  uint32_t source = inst.inputs[0];
  if (flushes && from.bytes == 4) {
    // The hardware flushes with an arithmetic operation of its own, which also makes every NaN the canonical one.
    const Handler canonicaliseNan = lanewise([](float a) { return a; });
    source = inst.emitTemporary(flushHandler(from), {source});
    source = inst.emitTemporary(canonicaliseNan, {source});
  }

  const uint32_t wide = inst.emitTemporary(widenHandler(from), {source});
  const std::string_view rounding = inst.mnemonic.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  return rounding.empty() ? wide : inst.emitTemporary(roundToIntegralHandler(rounding), {wide});
}

void expandFloatToInteger(Expansion& inst, PtxType to, PtxType from, bool flushes) {
  // This conversion always saturates, so the modifier changes nothing.
  inst.mnemonic.take("sat");
  const Handler convert = forAnyInteger(to, [&]<class T>() {
    return from.bytes == 8 ? lanewise([](double a) { return saturateFloat<T, true>(a); })
                           : lanewise([](double a) { return saturateFloat<T, false>(a); });
  });
  inst.emit(convert, inst.results[0], {emitSourceAsDouble(inst, from, flushes)});
}

void expandFloatToFloat(Expansion& inst, PtxType to, PtxType from, bool flushes) {
  const bool saturates = inst.mnemonic.take("sat");
  // A bfloat16 is the high half of a float.
  if (from.brain && to.scalar() == Scalar::F32) return inst.emitWhole(lanewise([](uint32_t a) { return a << 16; }));

  // A NaN keeps its payload only when it comes from double precision. Returning bits keeps it from being canonicalised.
  const Rounding rounding = takeRounding(inst.mnemonic);
  const Handler narrow = forFloat(to, [&]<class T>() {
    if (rounding == Rounding::Nearest) {
      return from.bytes == 8 ? lanewise([](double a) { return std::bit_cast<BitsOf<T>>(static_cast<T>(a)); })
                             : lanewise([](double a) { return static_cast<T>(a); });
    }
    return from.bytes == 8
               ? directed([](Rounding mode, double a) { return std::bit_cast<BitsOf<T>>(roundedTo<T>(a, 0, mode)); })
               : directed([](Rounding mode, double a) { return roundedTo<T>(a, 0, mode); });
  });
  const uint32_t wide = emitSourceAsDouble(inst, from, flushes);
  if (flushes && to.bytes == 4) {
    const uint32_t wideTwice = inst.emitTemporary(doublingHandler({PtxType::Kind::Float, 8}), {wide});
    const uint32_t twice = inst.emitTemporary(narrow, {wideTwice}, rounding);
    const uint32_t unflushed = inst.emitTemporary(narrow, {wide}, rounding);
    inst.emit(flushResultHandler(to), inst.results[0], {unflushed, twice});
  } else {
    inst.emit(narrow, inst.results[0], {wide}, rounding);
  }

  if (saturates) inst.emit(saturateHandler(to), inst.results[0], inst.results);
  if (inst.mnemonic.take("relu")) inst.emit(reluHandler(to), inst.results[0], inst.results);
}

/// Rounds a float to the 10 bits after the binary point that tf32 has, with ties away from zero.
uint32_t roundToTf32(uint32_t bits) {
  constexpr uint32_t kLastKeptBit = 1 << 13;
  const uint32_t rounded = std::isfinite(std::bit_cast<float>(bits)) ? bits + kLastKeptBit / 2 : bits;
  return rounded & ~(kLastKeptBit - 1);
}

}  // namespace

void decodeConvert(Expansion& inst) {
  if (inst.is("cvt", 1) && inst.mnemonic.has("tf32") && inst.mnemonic.take("rna")) {
    inst.mnemonic.take("tf32");
    return inst.emitWhole(lanewise([](uint32_t a) { return roundToTf32(a); }));
  }
  if (!inst.is("cvt", 1) || inst.mnemonic.types().size() != 2) return;
  const PtxType to = inst.mnemonic.types()[0];
  const PtxType from = inst.type();
  const bool flushes = inst.mnemonic.take("ftz");

  if (from.isFloat() && to.isFloat()) return expandFloatToFloat(inst, to, from, flushes);
  if (from.isFloat()) return expandFloatToInteger(inst, to, from, flushes);
  if (to.isFloat()) return expandIntegerToFloat(inst, to, from);
  expandIntegerToInteger(inst, to, from);
}

}  // namespace warpwalk::cpu
