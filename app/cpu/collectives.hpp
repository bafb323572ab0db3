#pragma once

#include "cpu/code.hpp"

namespace warpwalk::cpu {

/// Also for `bar.red`, which is a vote of the whole block.
bool decodeCollective(Mnemonic& mnemonic, Operation& operation);

/// What each lane brought to a collective.
struct Offers {
  std::array<uint64_t, kWarpSize> values{};
  LaneMask present = 0;
};

struct CollectiveResult {
  uint64_t value = 0;
  bool predicate = false;
};

constexpr bool isShuffle(CollectiveKind kind) {
  return kind >= CollectiveKind::ShuffleUp && kind <= CollectiveKind::ShuffleIndex;
}

/// Nothing where the lane would be out of range, and so keeps its own value.
std::optional<uint32_t> shuffleSource(CollectiveKind kind, uint32_t lane, uint32_t selector, uint32_t clamp);

/// `selector` and `clamp` are a shuffle's second and third inputs.
CollectiveResult collect(const Operation& operation, uint32_t lane, LaneMask members, const Offers& offers,
                         uint32_t selector, uint32_t clamp);

}  // namespace warpwalk::cpu
