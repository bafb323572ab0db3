// Moves, selections, bitwise logic, shifts and bit fields.
#include <algorithm>
#include <utility>

#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

/// Returns a mask of the lowest `count` bits.
constexpr uint64_t lowMask(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// Implements `bfe`. Only the low bytes of the position and the length count. A signed field is extended with its
/// highest bit, or with the sign of `a` if the field reaches beyond `a`.
template <class T>
T extractField(T a, uint32_t position, uint32_t length) {
  position &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;

  const auto bits = static_cast<uint64_t>(static_cast<BitsOf<T>>(a));
  const uint32_t bitsInside = position >= kBits<T> ? 0 : std::min(length, kBits<T> - position);
  const uint64_t field = bitsInside == 0 ? 0 : (bits >> position) & lowMask(bitsInside);
  const uint32_t signPosition = std::min(position + length - 1, kBits<T> - 1);
  const bool negative = std::is_signed_v<T> && ((bits >> signPosition) & 1) != 0;
  return static_cast<T>(negative ? field | ~lowMask(bitsInside) : field);
}

/// Implements `bfi`. Only the low bytes of the position and the length count.
template <class T>
T insertField(T field, T into, uint32_t position, uint32_t length) {
  position &= 0xff;
  if (position >= kBits<T>) return into;
  const uint64_t mask = lowMask(length & 0xff) << position;
  return static_cast<T>((into & ~mask) | ((uint64_t{field} << position) & mask));
}

template <class T>
T reverseBits(T a) {
  uint64_t reversed = 0;
  for (uint32_t bit = 0; bit < kBits<T>; ++bit) reversed = reversed << 1 | ((uint64_t{a} >> bit) & 1);
  return static_cast<T>(reversed);
}

/// Implements `bfind`: returns the position of the highest bit that differs from the sign, or all ones if none does.
template <class T>
uint32_t highestBit(T a) {
  const auto bits = static_cast<BitsOf<T>>(std::cmp_less(a, 0) ? ~a : a);
  return static_cast<uint32_t>(std::bit_width(bits)) - 1;
}

/// Implements `prmt`. Each byte of the result has a selector of four bits. Three of them pick one of the eight bytes of
/// `a` and `b`, and the highest asks for that byte's sign in all eight bits instead.
uint32_t permuteBytes(uint32_t a, uint32_t b, uint32_t selectors) {
  const uint64_t source = uint64_t{b} << 32 | a;
  uint32_t result = 0;
  for (uint32_t i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<uint32_t>(source >> (8 * (selectors & 7))) & 0xff;
    const bool replicatesSign = (selectors & 8) != 0;
    result |= (replicatesSign ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

/// Implements `fns`: returns the position of the `count`th set bit, counting upwards from `base`, or downwards if
/// `count` is negative. Returns all ones if there is no such bit.
uint32_t nthSetBit(uint32_t mask, uint32_t base, int32_t count) {
  if (count == 0) return base < 32 && hasLane(mask, base) ? base : kNone;
  const int32_t direction = count > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += direction) {
    count -= hasLane(mask, position) ? direction : 0;
    if (count == 0) return position;
  }
  return kNone;
}

/// Implements `lop3`: applies the Boolean function with this 8-bit truth table to each bit of the three inputs.
uint32_t applyTruthTable(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (uint32_t row = 0; row < 8; ++row) {
    if (((table >> row) & 1) != 0) {
      const uint32_t matchesA = (row & 4) != 0 ? a : ~a;
      const uint32_t matchesB = (row & 2) != 0 ? b : ~b;
      const uint32_t matchesC = (row & 1) != 0 ? c : ~c;
      result |= matchesA & matchesB & matchesC;
    }
  }
  return result;
}

/// Shifts a 64-bit value left, word by word. A count of 64 or more gives zero.
WordPair shiftPairLeft(WordPair a, uint32_t count) {
  const uint32_t withinWord = count % 32;
  const uint32_t low = a.low << withinWord;
  // The carried bits take two shifts, because a single shift by 32 would be undefined.
  const uint32_t high = a.high << withinWord | a.low >> 1 >> (31 - withinWord);
  const uint32_t lowMovedUp = count < 64 ? low : 0;
  return {count < 32 ? low : 0, count < 32 ? high : lowMovedUp};
}

template <uint32_t kShift>
Handler shiftedWordHandler() {
  return lanewise([](uint64_t whole) { return static_cast<uint32_t>(whole >> kShift); });
}

/// Expands `mov`, which copies a value, packs a vector, or unpacks one as in `mov.b64 {low, high}, d`.
void expandMove(Expansion& inst) {
  const size_t parts = std::max(inst.results.size(), inst.inputs.size());
  const size_t partBytes = inst.type().bytes / parts;
  if (parts == 1 && inst.inputs.size() == 1) return inst.emitWhole(copyHandler(inst.type().bytes));
  if (partBytes != 2 && partBytes != 4) return;

  if (inst.inputs.size() == 1) {
    const std::array handlers{shiftedWordHandler<0>(), shiftedWordHandler<16>(), shiftedWordHandler<32>(),
                              shiftedWordHandler<48>()};
    for (size_t i = 0; i < parts; ++i) inst.emit(handlers.at(i * partBytes / 2), inst.results[i], inst.inputs);
  } else if (parts == 4) {
    inst.emitWhole(lanewise([](uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
      return uint64_t{d} << 48 | uint64_t{c} << 32 | uint64_t{b} << 16 | a;
    }));
  } else if (parts == 2) {
    inst.emitWhole(partBytes == 4 ? lanewise([](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; })
                                  : joinHalvesHandler());
  }
}

/// How an instruction treats a count of 32 bits or more.
enum class CountMode : uint8_t { Clamp, Wrap };

CountMode takeCountMode(Mnemonic& mnemonic) {
  return mnemonic.takeOneOf({"clamp", "wrap"}) == "clamp" ? CountMode::Clamp : CountMode::Wrap;
}

/// Brings the count in a row into range, and returns the row of the result.
uint32_t emitLimitedCount(Expansion& inst, uint32_t count, CountMode mode) {
  const Handler limit = mode == CountMode::Clamp ? lanewise([](uint32_t n) { return std::min(n, 32U); })
                                                 : lanewise([](uint32_t n) { return n & 31; });
  return inst.emitTemporary(limit, {count});
}

/// Expands `prmt`.
void expandPermutation(Expansion& inst) {
  // Without a mode, the third operand holds the selectors. With one, it picks one of the mode's four sets of them.
  constexpr std::array<std::pair<std::string_view, uint64_t>, 6> kModes{{{"f4e", 0x6543'5432'4321'3210},
                                                                         {"b4e", 0x0123'7012'6701'5670},
                                                                         {"rc8", 0x3333'2222'1111'0000},
                                                                         {"ecl", 0x3333'3222'3211'3210},
                                                                         {"ecr", 0x3210'2210'1110'0000},
                                                                         {"rc16", 0x3232'1010'3232'1010}}};

  uint32_t selectors = inst.inputs[2];
  for (const auto& [mode, sets] : kModes) {
    if (!inst.mnemonic.take(mode)) continue;
    const Handler pickSet =
        lanewise([](uint64_t all, uint32_t c) { return static_cast<uint32_t>(all >> (16 * (c & 3))); });
    selectors = inst.emitTemporary(pickSet, {inst.constantRow(sets), selectors});
  }
  inst.emit(lanewise([](uint32_t a, uint32_t b, uint32_t c) { return permuteBytes(a, b, c); }), inst.results[0],
            {inst.inputs[0], inst.inputs[1], selectors});
}

/// Expands `bmsk`, which makes a mask from a position and a width.
void expandBitMask(Expansion& inst) {
  const CountMode mode = takeCountMode(inst.mnemonic);
  const uint32_t width = emitLimitedCount(inst, inst.inputs[1], mode);
  const uint32_t position = emitLimitedCount(inst, inst.inputs[0], mode);
  const Handler mask = lanewise([](uint32_t at, uint32_t n) { return static_cast<uint32_t>(lowMask(n) << (at & 63)); });
  inst.emit(mask, inst.results[0], {position, width});
}

/// Expands `szext`, which extends the lowest bits of a word with their sign or with zeros.
void expandExtension(Expansion& inst) {
  const uint32_t width = emitLimitedCount(inst, inst.inputs[1], takeCountMode(inst.mnemonic));
  const Handler extend = inst.type().isSigned()
                             ? lanewise([](int32_t a, uint32_t n) { return extractField(a, 0, n); })
                             : lanewise([](uint32_t a, uint32_t n) { return extractField(a, 0, n); });
  inst.emit(extend, inst.results[0], {inst.inputs[0], width});
}

Handler selectHandler(uint32_t bytes) {
  return bytes == 8 ? lanewise([](uint64_t a, uint64_t b, bool first) { return first ? a : b; })
                    : lanewise([](uint32_t a, uint32_t b, bool first) { return first ? a : b; });
}

/// Expands `slct`, which selects its first input if its third is zero or more, and its second otherwise.
void expandSelectionBySign(Expansion& inst) {
  uint32_t tested = inst.inputs[2];
  if (inst.mnemonic.take("ftz")) tested = inst.emitTemporary(flushHandler(inst.type()), {tested});
  const Handler test =
      inst.type().isFloat() ? lanewise([](float c) { return c >= 0; }) : lanewise([](int32_t c) { return c >= 0; });
  const uint32_t takesFirst = inst.emitTemporary(test, {tested});
  inst.emit(selectHandler(inst.mnemonic.types()[0].bytes), inst.results[0],
            {inst.inputs[0], inst.inputs[1], takesFirst});
}

/// Expands `shf`, which shifts two words as one. A left shift gives the high word, and a right shift the low word.
void expandFunnelShift(Expansion& inst) {
  const Handler shiftLeft = lanewise([](uint32_t low, uint32_t high, uint32_t n) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) << (n & 63) >> 32);
  });
  const Handler shiftRight = lanewise([](uint32_t low, uint32_t high, uint32_t n) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> (n & 63));
  });

  const bool left = inst.mnemonic.takeOneOf({"l", "r"}) == "l";
  const uint32_t amount = emitLimitedCount(inst, inst.inputs[2], takeCountMode(inst.mnemonic));
  inst.emit(left ? shiftLeft : shiftRight, inst.results[0], {inst.inputs[0], inst.inputs[1], amount});
}

}  // namespace

Handler copyHandler(uint32_t bytes) {
  return bytes == 8 ? lanewise([](WordPair a) { return a; }) : lanewise([](uint32_t a) { return a; });
}

Handler joinHalvesHandler() {
  return lanewise([](uint16_t low, uint16_t high) { return uint32_t{high} << 16 | low; });
}

Handler highHalfHandler() {
  return lanewise([](uint32_t whole) { return whole >> 16; });
}

void decodeBits(Expansion& inst) {
  const PtxType type = inst.type();
  const bool predicate = type.kind == PtxType::Kind::Predicate;
  // Each of these emits the instruction with the handler that `make` gives for the C++ type of its operands.
  const auto asWord = [&](auto make) {
    inst.emitWhole(type.bytes == 8 ? make.template operator()<uint64_t>() : make.template operator()<uint32_t>());
  };
  const auto asUnsigned = [&](auto make) { inst.emitWhole(forUnsigned(type, make)); };
  const auto asInteger = [&](auto make) { inst.emitWhole(forInteger(type, make)); };

  // Moves and selections.
  if (inst.mnemonic.base() == "mov") return expandMove(inst);
  if (inst.is("selp", 3)) return inst.emitWhole(selectHandler(type.bytes));
  if (inst.is("slct", 3)) return expandSelectionBySign(inst);

  // Bitwise logic.
  if (inst.is("and", 2)) return asWord([]<class T>() { return lanewise([](T a, T b) { return a & b; }); });
  if (inst.is("or", 2)) return asWord([]<class T>() { return lanewise([](T a, T b) { return a | b; }); });
  if (inst.is("xor", 2)) return asWord([]<class T>() { return lanewise([](T a, T b) { return a ^ b; }); });
  if (inst.is("not", 1) && predicate) return inst.emitWhole(lanewise([](uint32_t a) { return a ^ 1; }));
  if (inst.is("not", 1)) return asWord([]<class T>() { return lanewise([](T a) { return ~a; }); });
  if (inst.is("cnot", 1)) return asUnsigned([]<class T>() { return lanewise([](T a) { return T{a == 0}; }); });
  if (inst.is("lop3", 4)) {
    return inst.emitWhole(
        lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) { return applyTruthTable(a, b, c, table); }));
  }

  // Shifts. Unlike in C++, a count of the whole width or more is allowed, and shifts every bit out.
  if (inst.is("shl", 2) && type.bytes == 8) {
    return inst.emitWhole(lanewise([](WordPair a, uint32_t n) { return shiftPairLeft(a, n); }));
  }
  if (inst.is("shl", 2)) {
    return asWord([]<class T>() { return lanewise([](T a, uint32_t n) { return n < kBits<T> ? a << n : T{0}; }); });
  }
  if (inst.is("shr", 2)) {
    return asInteger([]<class T>() {
      return lanewise([](T a, uint32_t n) {
        const auto shifted = static_cast<T>(a >> std::min(n, kBits<T> - 1));
        return std::is_signed_v<T> || n < kBits<T> ? shifted : T{0};
      });
    });
  }
  if (inst.is("shf", 3)) return expandFunnelShift(inst);

  // Counting, reversing and finding bits.
  if (inst.is("popc", 1)) return asUnsigned([]<class T>() { return lanewise([](T a) { return std::popcount(a); }); });
  if (inst.is("clz", 1)) return asUnsigned([]<class T>() { return lanewise([](T a) { return std::countl_zero(a); }); });
  if (inst.is("brev", 1)) return asUnsigned([]<class T>() { return lanewise([](T a) { return reverseBits(a); }); });
  if (inst.is("bfind", 1) && inst.mnemonic.take("shiftamt")) {
    return asInteger([]<class T>() {
      return lanewise([](T a) { return highestBit(a) == kNone ? kNone : kBits<T> - 1 - highestBit(a); });
    });
  }
  if (inst.is("bfind", 1)) return asInteger([]<class T>() { return lanewise([](T a) { return highestBit(a); }); });
  if (inst.is("fns", 3)) {
    return inst.emitWhole(lanewise([](uint32_t a, uint32_t at, int32_t n) { return nthSetBit(a, at, n); }));
  }

  // Bit fields and byte permutations.
  if (inst.is("bfe", 3)) {
    return asInteger(
        []<class T>() { return lanewise([](T a, uint32_t at, uint32_t n) { return extractField(a, at, n); }); });
  }
  if (inst.is("bfi", 4)) {
    return asUnsigned(
        []<class T>() { return lanewise([](T a, T b, uint32_t at, uint32_t n) { return insertField(a, b, at, n); }); });
  }
  if (inst.is("prmt", 3)) return expandPermutation(inst);
  if (inst.is("bmsk", 2)) return expandBitMask(inst);
  if (inst.is("szext", 2)) return expandExtension(inst);
}

}  // namespace warpwalk::cpu
