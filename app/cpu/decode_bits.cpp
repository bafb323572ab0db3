#include <algorithm>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

constexpr uint64_t ones(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

template <class T>
T extractField(T a, uint32_t position, uint32_t length) {
  position &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  const auto bits = static_cast<uint64_t>(static_cast<BitsOf<T>>(a));
  const uint32_t inside = position >= kBits<T> ? 0 : std::min(length, kBits<T> - position);
  const uint64_t field = inside == 0 ? 0 : (bits >> position) & ones(inside);
  const bool negative = std::is_signed_v<T> && ((bits >> std::min(position + length - 1, kBits<T> - 1)) & 1) != 0;
  return static_cast<T>(negative ? field | ~ones(inside) : field);
}

template <class T>
T insertField(T field, T into, uint32_t position, uint32_t length) {
  position &= 0xff;
  if (position >= kBits<T>) return into;
  const uint64_t mask = ones(length & 0xff) << position;
  return static_cast<T>((into & ~mask) | ((uint64_t{field} << position) & mask));
}

template <class T>
T reverseBits(T a) {
  uint64_t reversed = 0;
  for (uint32_t bit = 0; bit < kBits<T>; ++bit) reversed = reversed << 1 | ((uint64_t{a} >> bit) & 1);
  return static_cast<T>(reversed);
}

/// The highest bit that differs from the sign, or all ones.
template <class T>
uint32_t highestBit(T a) {
  const auto bits = static_cast<BitsOf<T>>(a > 0 || !std::is_signed_v<T> || a == 0 ? a : ~a);
  return static_cast<uint32_t>(std::bit_width(bits)) - 1;
}

uint32_t permuteBytes(uint32_t a, uint32_t b, uint32_t selectors) {
  uint32_t result = 0;
  for (uint32_t i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<uint32_t>((uint64_t{b} << 32 | a) >> (8 * (selectors & 7))) & 0xff;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

/// The place of the bit that is `count` set bits on from `base`, or back from it; all ones if there is none.
uint32_t nthSetBit(uint32_t mask, uint32_t base, int32_t count) {
  if (count == 0) return base < 32 && hasLane(mask, base) ? base : kNone;
  const int32_t direction = count > 0 ? 1 : -1;
  for (uint32_t place = base; place < 32; place += direction) {
    count -= hasLane(mask, place) ? direction : 0;
    if (count == 0) return place;
  }
  return kNone;
}

uint32_t lookUpLogic(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (uint32_t row = 0; row < 8; ++row) {
    if (((table >> row) & 1) != 0) {
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    }
  }
  return result;
}

template <uint32_t kShift>
Handler partHandler() {
  return lanewise([](uint64_t whole) { return static_cast<uint32_t>(whole >> kShift); });
}

/// A plain copy, or packing and unpacking as in `mov.b64 {low, high}, d`.
void expandMove(Expansion& x) {
  const size_t parts = std::max(x.results.size(), x.inputs.size());
  const size_t partBytes = x.type().bytes / parts;
  if (parts == 1 && x.inputs.size() == 1) return x.direct(copyHandler(x.type().bytes));
  if (partBytes != 2 && partBytes != 4) return;
  if (x.inputs.size() == 1) {
    const std::array handlers{partHandler<0>(), partHandler<16>(), partHandler<32>(), partHandler<48>()};
    for (size_t i = 0; i < parts; ++i) x.add(handlers.at(i * partBytes / 2), x.results[i], x.inputs);
  } else if (parts == 4) {
    x.direct(lanewise([](uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
      return uint64_t{d} << 48 | uint64_t{c} << 32 | uint64_t{b} << 16 | a;
    }));
  } else if (parts == 2) {
    x.direct(partBytes == 4 ? lanewise([](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; })
                            : joinHalvesHandler());
  }
}

/// A count of bits, brought into range as `.clamp` or `.wrap` says.
uint32_t limitedCount(Expansion& x, uint32_t count, bool clamps) {
  return x.step(
      clamps ? lanewise([](uint32_t n) { return std::min(n, 32U); }) : lanewise([](uint32_t n) { return n & 31; }),
      {count});
}

void expandPermutation(Expansion& x) {
  // A mode has four sets of selectors, and the third operand picks one.
  constexpr std::array<std::pair<std::string_view, uint64_t>, 6> kModes{{{"f4e", 0x6543'5432'4321'3210},
                                                                         {"b4e", 0x0123'7012'6701'5670},
                                                                         {"rc8", 0x3333'2222'1111'0000},
                                                                         {"ecl", 0x3333'3222'3211'3210},
                                                                         {"ecr", 0x3210'2210'1110'0000},
                                                                         {"rc16", 0x3232'1010'3232'1010}}};
  uint32_t selectors = x.inputs[2];
  for (const auto& [mode, sets] : kModes) {
    if (!x.mnemonic.take(mode)) continue;
    selectors = x.step(lanewise([](uint64_t all, uint32_t c) { return static_cast<uint32_t>(all >> (16 * (c & 3))); }),
                       {x.constant(sets), selectors});
  }
  x.add(lanewise([](uint32_t a, uint32_t b, uint32_t c) { return permuteBytes(a, b, c); }), x.results[0],
        {x.inputs[0], x.inputs[1], selectors});
}

void expandMasking(Expansion& x) {
  const bool clamps = x.mnemonic.takeOneOf({"clamp", "wrap"}) == "clamp";
  const uint32_t width = limitedCount(x, x.inputs[1], clamps);
  if (x.is("bmsk", 2)) {
    return x.add(lanewise([](uint32_t at, uint32_t n) { return static_cast<uint32_t>(ones(n) << (at & 63)); }),
                 x.results[0], {limitedCount(x, x.inputs[0], clamps), width});
  }
  x.add(x.type().isSigned() ? lanewise([](int32_t a, uint32_t n) { return extractField(a, 0, n); })
                            : lanewise([](uint32_t a, uint32_t n) { return extractField(a, 0, n); }),
        x.results[0], {x.inputs[0], width});
}

Handler selectHandler(uint32_t bytes) {
  return bytes == 8 ? lanewise([](uint64_t a, uint64_t b, bool first) { return first ? a : b; })
                    : lanewise([](uint32_t a, uint32_t b, bool first) { return first ? a : b; });
}

void expandSelectionBySign(Expansion& x) {
  const uint32_t tested = x.mnemonic.take("ftz") ? x.step(flushHandler(x.type()), {x.inputs[2]}) : x.inputs[2];
  const uint32_t first =
      x.step(x.type().isFloat() ? lanewise([](float c) { return c >= 0; }) : lanewise([](int32_t c) { return c >= 0; }),
             {tested});
  x.add(selectHandler(x.mnemonic.types()[0].bytes), x.results[0], {x.inputs[0], x.inputs[1], first});
}

void expandFunnelShift(Expansion& x) {
  const bool left = x.mnemonic.takeOneOf({"l", "r"}) == "l";
  const uint32_t amount = limitedCount(x, x.inputs[2], x.mnemonic.takeOneOf({"clamp", "wrap"}) == "clamp");
  x.add(left ? lanewise([](uint32_t a, uint32_t b, uint32_t n) {
          return static_cast<uint32_t>((uint64_t{b} << 32 | a) << (n & 63) >> 32);
        })
             : lanewise([](uint32_t a, uint32_t b, uint32_t n) {
                 return static_cast<uint32_t>((uint64_t{b} << 32 | a) >> (n & 63));
               }),
        x.results[0], {x.inputs[0], x.inputs[1], amount});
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

void decodeBits(Expansion& x) {
  const PtxType type = x.type();
  const bool predicate = type.kind == PtxType::Kind::Predicate;
  const auto bitwise = [&](auto make) {
    x.direct(type.bytes == 8 ? make.template operator()<uint64_t>() : make.template operator()<uint32_t>());
  };
  const auto each = [&](auto make) { x.direct(forUnsigned(type, make)); };
  const auto eachSign = [&](auto make) { x.direct(forInteger(type, make)); };

  if (x.mnemonic.base() == "mov") return expandMove(x);
  if (x.is("selp", 3)) return x.direct(selectHandler(type.bytes));
  if (x.is("slct", 3)) return expandSelectionBySign(x);
  if (x.is("and", 2)) return bitwise([]<class T>() { return lanewise([](T a, T b) { return a & b; }); });
  if (x.is("or", 2)) return bitwise([]<class T>() { return lanewise([](T a, T b) { return a | b; }); });
  if (x.is("xor", 2)) return bitwise([]<class T>() { return lanewise([](T a, T b) { return a ^ b; }); });
  if (x.is("not", 1) && predicate) return x.direct(lanewise([](uint32_t a) { return a ^ 1; }));
  if (x.is("not", 1)) return bitwise([]<class T>() { return lanewise([](T a) { return ~a; }); });
  if (x.is("cnot", 1)) return each([]<class T>() { return lanewise([](T a) { return T{a == 0}; }); });
  if (x.is("shl", 2) && x.type().bytes == 8) {
    return x.direct(lanewise([](WordPair a, uint32_t n) {
      const uint32_t low = a.low << n % 32;
      const uint32_t high = a.high << n % 32 | a.low >> 1 >> (31 - n % 32);
      return WordPair{n < 32 ? low : 0, n < 32 ? high : n < 64 ? low : 0};
    }));
  }
  if (x.is("shl", 2)) {
    return bitwise([]<class T>() { return lanewise([](T a, uint32_t n) { return n < kBits<T> ? a << n : T{0}; }); });
  }
  if (x.is("shr", 2)) {
    return eachSign([]<class T>() {
      return lanewise([](T a, uint32_t n) {
        const auto shifted = static_cast<T>(a >> std::min(n, kBits<T> - 1));
        return std::is_signed_v<T> || n < kBits<T> ? shifted : T{0};
      });
    });
  }
  if (x.is("shf", 3)) return expandFunnelShift(x);
  if (x.is("popc", 1)) return each([]<class T>() { return lanewise([](T a) { return std::popcount(a); }); });
  if (x.is("clz", 1)) return each([]<class T>() { return lanewise([](T a) { return std::countl_zero(a); }); });
  if (x.is("brev", 1)) return each([]<class T>() { return lanewise([](T a) { return reverseBits(a); }); });
  if (x.is("bfind", 1) && x.mnemonic.take("shiftamt")) {
    return eachSign([]<class T>() {
      return lanewise([](T a) { return highestBit(a) == kNone ? kNone : kBits<T> - 1 - highestBit(a); });
    });
  }
  if (x.is("bfind", 1)) return eachSign([]<class T>() { return lanewise([](T a) { return highestBit(a); }); });
  if (x.is("bfe", 3)) {
    return eachSign(
        []<class T>() { return lanewise([](T a, uint32_t at, uint32_t n) { return extractField(a, at, n); }); });
  }
  if (x.is("bfi", 4)) {
    return each(
        []<class T>() { return lanewise([](T a, T b, uint32_t at, uint32_t n) { return insertField(a, b, at, n); }); });
  }
  if (x.is("prmt", 3)) return expandPermutation(x);
  if (x.is("bmsk", 2) || x.is("szext", 2)) return expandMasking(x);
  if (x.is("fns", 3)) return x.direct(lanewise([](uint32_t a, uint32_t at, int32_t n) { return nthSetBit(a, at, n); }));
  if (x.is("lop3", 4)) {
    return x.direct(
        lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) { return lookUpLogic(a, b, c, table); }));
  }
}

}  // namespace warpwalk::cpu
