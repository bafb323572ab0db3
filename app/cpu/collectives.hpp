#pragma once

#include "cpu/code.hpp"
#include "trace/shuffle.hpp"

namespace warpwalk::cpu {

/// Sets `operation.collective` for a warp-level primitive or a barrier. A `bar.red` counts as a vote of the whole
/// block. Returns false if the interpreter does not support the form.
bool decodeCollective(Mnemonic& mnemonic, Operation& operation);

/// The values that the lanes of a warp contribute to a collective.
struct Contributions {
  std::array<uint64_t, kWarpSize> values{};
  LaneMask present = 0;  ///< The lanes that have arrived. The others contribute 0.
};

/// What one lane receives from a collective.
struct CollectiveResult {
  uint64_t value = 0;
  bool predicate = false;  ///< The optional second result of `shfl` and `match.all`.
};

/// Returns nothing for a collective that is not a shuffle.
constexpr std::optional<ShuffleMode> shuffleModeOf(CollectiveKind kind) {
  switch (kind) {
    case CollectiveKind::ShuffleUp: return ShuffleMode::Up;
    case CollectiveKind::ShuffleDown: return ShuffleMode::Down;
    case CollectiveKind::ShuffleButterfly: return ShuffleMode::Butterfly;
    case CollectiveKind::ShuffleIndex: return ShuffleMode::Index;
    default: return std::nullopt;
  }
}

/// Whether each lane contributes a predicate to this collective, whatever the type of its result.
constexpr bool isVote(CollectiveKind kind) {
  switch (kind) {
    case CollectiveKind::VoteAll:
    case CollectiveKind::VoteAny:
    case CollectiveKind::VoteUniform:
    case CollectiveKind::Ballot: return true;
    default: return false;
  }
}

/// Computes what `lane` receives from a collective with the member mask `members`. `selector` and `clamp` are a
/// shuffle's second and third inputs.
CollectiveResult evaluateCollective(const Operation& operation, uint32_t lane, LaneMask members,
                                    const Contributions& contributions, uint32_t selector, uint32_t clamp);

}  // namespace warpwalk::cpu
