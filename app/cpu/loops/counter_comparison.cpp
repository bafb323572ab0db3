#include "cpu/loops/counter_comparison.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "trace/mnemonic.hpp"

namespace warpwalk::cpu {
namespace {

/// What a comparison tells apart. `a < b` and `a >= b` change at the same point, and so are the same here.
enum class Boundary : uint8_t { Equal, Below, Above };

Boundary boundaryOf(Mnemonic mnemonic) {
  if (!mnemonic.takeOneOf({"lt", "ge", "lo", "hs", "ltu", "geu"}).empty()) return Boundary::Below;
  return mnemonic.takeOneOf({"gt", "le", "hi", "ls", "gtu", "leu"}).empty() ? Boundary::Equal : Boundary::Above;
}

/// A count that comes close to 2^32 is what a small negative number looks like once it is unsigned. No loop gets
/// through 2^48 passes on any GPU.
uint64_t unlessBeyondAnyInput(uint64_t passes, uint32_t bytes) {
  const uint64_t most = bytes == 4 ? (uint64_t{15} << 28) : uint64_t{1} << 48;
  return passes < most ? passes : kNoSuchPass;
}

std::optional<uint64_t> floatPassesUntilChange(uint32_t bytes, const std::array<ComparedBits, 3>& passes) {
  const auto number = [&](uint64_t bits) {
    return bytes == 4 ? double{std::bit_cast<float>(static_cast<uint32_t>(bits))} : std::bit_cast<double>(bits);
  };
  const auto stepAfter = [&](size_t pass) {
    return number(passes[pass + 1][0]) - number(passes[pass][0]) -
           (number(passes[pass + 1][1]) - number(passes[pass][1]));
  };
  const double step = stepAfter(1);
  const double gap = number(passes[2][1]) - number(passes[2][0]);
  if (step == 0 || step != stepAfter(0) || !std::isfinite(step) || std::isnan(gap)) return std::nullopt;

  const double count = gap / step;
  return count < 0 || count >= 0x1p63 ? kNoSuchPass : unlessBeyondAnyInput(static_cast<uint64_t>(count), 8);
}

/// An integer that changes by the same amount in each pass.
struct Counter {
  /// Its distance from the lowest value of its type, so that signed and unsigned numbers are ordered alike.
  uint64_t rank = 0;
  int64_t step = 0;

  [[nodiscard]] uint64_t speed() const { return static_cast<uint64_t>(std::abs(step)); }
  /// How many passes it can make before it wraps round.
  [[nodiscard]] uint64_t passesInRange(uint32_t bytes) const {
    if (step == 0) return kNoSuchPass;
    return (step < 0 ? rank : lowBytes(~rank, bytes)) / speed();
  }
};

/// For `a == b`. Its type does not say whether the numbers are signed, so they may wrap round.
uint64_t passesUntilEqual(const Counter& a, const Counter& b, uint32_t bytes) {
  const Counter gap{lowBytes(a.rank - b.rank, bytes), a.step - b.step};
  const uint64_t distance = gap.step < 0 ? gap.rank : lowBytes(0 - gap.rank, bytes);
  const bool hasPassedIt = distance > lowBytes(UINT64_MAX, bytes) / 8 * 7;
  return hasPassedIt || distance % gap.speed() != 0 ? kNoSuchPass : distance / gap.speed();
}

/// For `a < b`.
uint64_t passesUntilOrderChanges(const Counter& a, const Counter& b, PtxType type) {
  const bool isBelow = a.rank < b.rank;
  const Counter gap{isBelow ? b.rank - a.rank - 1 : a.rank - b.rank, a.step - b.step};
  if (isBelow != (gap.step > 0)) {
    // `for (unsigned i = n - 1; i < n; --i)` is meant to end by wrapping round.
    const bool endsBelowZero = isBelow && !type.isSigned() && a.step < 0;
    return endsBelowZero ? a.passesInRange(type.bytes) : kNoSuchPass;
  }

  const uint64_t passesUnchanged = gap.rank / gap.speed();
  const bool wrapsFirst = std::min(a.passesInRange(type.bytes), b.passesInRange(type.bytes)) <= passesUnchanged;
  return wrapsFirst ? kNoSuchPass : passesUnchanged + 1;
}

}  // namespace

std::optional<uint64_t> passesUntilChange(std::string_view mnemonic, const std::array<ComparedBits, 3>& passes) {
  const Mnemonic comparison(mnemonic);
  const PtxType type = comparison.types().back();
  if (type.bytes < 4 || type.packed) return std::nullopt;
  if (type.isFloat()) return floatPassesUntilChange(type.bytes, passes);

  // A number that wraps round within a few steps is a hash, and not a counter.
  const uint64_t signBit = uint64_t{1} << (8 * type.bytes - 1);
  const auto largestStep = static_cast<int64_t>(signBit >> 6);
  std::array<Counter, 2> counters;
  for (size_t side = 0; side < counters.size(); ++side) {
    const int64_t step = signExtend(passes[2][side] - passes[1][side], type.bytes);
    const bool isEven = step == signExtend(passes[1][side] - passes[0][side], type.bytes);
    if (!isEven || step > largestStep || step < -largestStep) return std::nullopt;
    counters[side] = {lowBytes(passes[2][side], type.bytes) ^ (type.isSigned() ? signBit : 0), step};
  }

  const auto& [a, b] = counters;
  if (a.step == b.step) return a.step != 0 ? std::optional(kNoSuchPass) : std::nullopt;
  switch (boundaryOf(comparison)) {
    case Boundary::Equal: return unlessBeyondAnyInput(passesUntilEqual(a, b, type.bytes), type.bytes);
    case Boundary::Below: return unlessBeyondAnyInput(passesUntilOrderChanges(a, b, type), type.bytes);
    case Boundary::Above: return unlessBeyondAnyInput(passesUntilOrderChanges(b, a, type), type.bytes);
  }
  return std::nullopt;
}

}  // namespace warpwalk::cpu
