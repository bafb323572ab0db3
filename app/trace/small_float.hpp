#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace warpwalk {

/// A floating-point number of 16 bits. The compilers' own types do not exist in WebAssembly.
template <int kExponentBits>
class SmallFloat {
 public:
  static constexpr int kFractionBits = 15 - kExponentBits;

  SmallFloat() = default;

  /// Rounds to the nearest number, and a tie to the even one. A NaN keeps the start of its payload, and becomes quiet.
  constexpr explicit SmallFloat(double number) {
    const auto wide = std::bit_cast<uint64_t>(number);
    const uint64_t magnitude = wide & ~kWideSign;
    const uint64_t narrow = magnitude > kWideInfinity ? kInfinity | kQuiet | (wide >> kDroppedBits & kFractionMask)
                                                      : roundedMagnitude(magnitude);
    bits_ = static_cast<uint16_t>((wide & kWideSign) >> 48 | narrow);
  }

  /// Is exact, except that a NaN becomes quiet.
  constexpr operator double() const {
    const uint64_t sign = uint64_t{bits_} >> 15 << 63;
    const uint64_t exponent = (bits_ & kInfinity) >> kFractionBits;
    const uint64_t fraction = bits_ & kFractionMask;
    if (exponent == 0) {
      const auto smallest = std::bit_cast<double>(sign | (kBiasGap + 1 - kFractionBits) << kWideFractionBits);
      return static_cast<double>(fraction) * smallest;
    }
    if ((bits_ & kInfinity) == kInfinity) {
      return std::bit_cast<double>(sign | kWideInfinity | (fraction == 0 ? 0 : fraction | kQuiet) << kDroppedBits);
    }
    return std::bit_cast<double>(sign | (exponent + kBiasGap) << kWideFractionBits | fraction << kDroppedBits);
  }

 private:
  static constexpr uint64_t kFractionMask = (1 << kFractionBits) - 1;
  static constexpr uint64_t kInfinity = 0x7fff & ~kFractionMask;
  static constexpr uint64_t kQuiet = 1 << (kFractionBits - 1);

  // "Wide" is the double.
  static constexpr int kWideFractionBits = 52;
  static constexpr int kDroppedBits = kWideFractionBits - kFractionBits;
  static constexpr uint64_t kWideSign = uint64_t{1} << 63;
  static constexpr uint64_t kWideInfinity = uint64_t{0x7ff} << kWideFractionBits;
  static constexpr uint64_t kBiasGap = 1024 - (1 << (kExponentBits - 1));

  static constexpr uint64_t roundedMagnitude(uint64_t magnitude) {
    constexpr uint64_t kLeadingBit = uint64_t{1} << kWideFractionBits;
    const int exponent = static_cast<int>(magnitude >> kWideFractionBits) - static_cast<int>(kBiasGap);
    const uint64_t significand = kLeadingBit | (magnitude & (kLeadingBit - 1));

    // A subnormal result has fewer bits.
    const int shift = std::min(kDroppedBits + std::max(1 - exponent, 0), 63);
    const uint64_t belowHalf = (uint64_t{1} << (shift - 1)) - 1;
    const uint64_t kept = (significand + belowHalf + (significand >> shift & 1)) >> shift;

    // The leading bit, or a carry out of it, adds the last 1 to the exponent.
    return std::min((static_cast<uint64_t>(std::max(exponent - 1, 0)) << kFractionBits) + kept, kInfinity);
  }

  uint16_t bits_;
};

using Half = SmallFloat<5>;
using BFloat16 = SmallFloat<8>;

}  // namespace warpwalk
