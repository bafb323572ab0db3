#include "cpu/collectives.hpp"

#include "cpu/atomics.hpp"

namespace warpwalk::cpu {

using Kind = CollectiveKind;

bool decodeCollective(Mnemonic& mnemonic, Operation& operation) {
  struct Form {
    std::string_view base;
    std::string_view modifier;  ///< Empty if the form needs none.
    Kind kind;
    uint32_t inputCount;
  };
  constexpr std::array<Form, 16> kForms{{{"bar", "warp", Kind::Sync, 1},
                                         {"barrier", "popc", Kind::Count, 2},
                                         {"barrier", "and", Kind::VoteAll, 2},
                                         {"barrier", "or", Kind::VoteAny, 2},
                                         {"barrier", "", Kind::Sync, 1},
                                         {"activemask", "", Kind::ActiveMask, 0},
                                         {"shfl", "up", Kind::ShuffleUp, 4},
                                         {"shfl", "down", Kind::ShuffleDown, 4},
                                         {"shfl", "bfly", Kind::ShuffleButterfly, 4},
                                         {"shfl", "idx", Kind::ShuffleIndex, 4},
                                         {"vote", "all", Kind::VoteAll, 2},
                                         {"vote", "any", Kind::VoteAny, 2},
                                         {"vote", "uni", Kind::VoteUniform, 2},
                                         {"vote", "ballot", Kind::Ballot, 2},
                                         {"match", "any", Kind::MatchAny, 2},
                                         {"match", "all", Kind::MatchAll, 2}}};

  mnemonic.takeOneOf({"sync", "red"});

  // A barrier may have one more input: a count of threads, or the parity of the phase to wait for.
  const bool isBarrier = mnemonic.base() == "barrier";
  if (isBarrier) mnemonic.takeOneOf({"arrive", "phase"});
  if (mnemonic.base() == "redux") {
    operation.collective = Kind::Reduce;
    return decodeAtomic(mnemonic, operation) && mnemonic.allTaken() && operation.inputCount == 2;
  }

  for (const Form& form : kForms) {
    if (mnemonic.base() != form.base || (!form.modifier.empty() && !mnemonic.take(form.modifier))) continue;
    operation.collective = form.kind;
    const bool hasInputs =
        operation.inputCount == form.inputCount || (isBarrier && operation.inputCount == form.inputCount + 1);
    return mnemonic.allTaken() && hasInputs && operation.resultCount <= 2;
  }
  return false;
}

CollectiveResult evaluateCollective(const Operation& operation, uint32_t lane, LaneMask members,
                                    const Contributions& contributions, uint32_t selector, uint32_t clamp) {
  const Kind kind = operation.collective;
  if (kind == Kind::Matrix) return {};
  if (const auto mode = shuffleModeOf(kind)) {
    const auto source = shuffleSource(*mode, lane, selector, clamp);
    return {contributions.values[source.value_or(lane)], source.has_value()};
  }

  // One pass over the members finds what any vote, match or reduction needs.
  members &= contributions.present;
  LaneMask sameValue = 0;
  LaneMask votedTrue = 0;
  uint64_t reduced = contributions.values[lane];
  for (const uint32_t member : Lanes{members}) {
    if (contributions.values[member] == contributions.values[lane]) sameValue |= laneBit(member);
    if (contributions.values[member] != 0) votedTrue |= laneBit(member);
    if (kind == Kind::Reduce && member != lane) {
      reduced = applyAtomicOperation(operation, reduced, contributions.values[member], 0, Space::Shared);
    }
  }

  switch (kind) {
    case Kind::ActiveMask: return {members};
    case Kind::VoteAll: return {votedTrue == members};
    case Kind::VoteAny: return {votedTrue != 0};
    case Kind::VoteUniform: return {sameValue == members};
    case Kind::Ballot: return {votedTrue};
    case Kind::MatchAny: return {sameValue};
    case Kind::MatchAll: return {sameValue == members ? members : 0, sameValue == members};
    case Kind::Reduce: return {reduced};
    default: return {};
  }
}

}  // namespace warpwalk::cpu
