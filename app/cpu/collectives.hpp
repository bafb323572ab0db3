#pragma once

#include "cpu/code.hpp"
#include "trace/shuffle.hpp"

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

constexpr ShuffleMode shuffleModeOf(CollectiveKind kind) {
  return static_cast<ShuffleMode>(static_cast<int>(kind) - static_cast<int>(CollectiveKind::ShuffleUp));
}

/// `selector` and `clamp` are a shuffle's second and third inputs.
CollectiveResult collect(const Operation& operation, uint32_t lane, LaneMask members, const Offers& offers,
                         uint32_t selector, uint32_t clamp);

}  // namespace warpwalk::cpu
