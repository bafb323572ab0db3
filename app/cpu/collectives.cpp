#include "cpu/collectives.hpp"

#include "cpu/atomics.hpp"

namespace warpwalk::cpu {

using Kind = CollectiveKind;

bool decodeCollective(Mnemonic& mnemonic, Operation& operation) {
  struct Form {
    std::string_view base;
    std::string_view mode;
    Kind kind;
    uint32_t inputs;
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
  if (mnemonic.base() == "redux") {
    operation.collective = Kind::Reduce;
    return decodeAtomic(mnemonic, operation) && mnemonic.allTaken() && operation.inputCount == 2;
  }
  for (const Form& form : kForms) {
    if (mnemonic.base() != form.base || (!form.mode.empty() && !mnemonic.take(form.mode))) continue;
    operation.collective = form.kind;
    return mnemonic.allTaken() && operation.inputCount == form.inputs && operation.resultCount <= 2;
  }
  return false;
}

CollectiveResult collect(const Operation& operation, uint32_t lane, LaneMask members, const Offers& offers,
                         uint32_t selector, uint32_t clamp) {
  const Kind kind = operation.collective;
  if (isShuffle(kind)) {
    const auto source = shuffleSource(shuffleModeOf(kind), lane, selector, clamp);
    return {offers.values[source.value_or(lane)], source.has_value()};
  }
  members &= offers.present;
  LaneMask agreeing = 0;
  LaneMask voting = 0;
  uint64_t reduced = offers.values[lane];
  for (const uint32_t member : Lanes{members}) {
    if (offers.values[member] == offers.values[lane]) agreeing |= laneBit(member);
    if (offers.values[member] != 0) voting |= laneBit(member);
    if (kind == Kind::Reduce && member != lane) {
      reduced = combine(operation.atomic, operation.type, reduced, offers.values[member], 0, Space::Shared);
    }
  }
  switch (kind) {
    case Kind::ActiveMask: return {members};
    case Kind::VoteAll: return {voting == members};
    case Kind::VoteAny: return {voting != 0};
    case Kind::VoteUniform: return {agreeing == members};
    case Kind::Ballot: return {voting};
    case Kind::MatchAny: return {agreeing};
    case Kind::MatchAll: return {agreeing == members ? members : 0, agreeing == members};
    case Kind::Reduce: return {reduced};
    default: return {};
  }
}

}  // namespace warpwalk::cpu
