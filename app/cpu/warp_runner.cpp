#include "cpu/warp_runner.hpp"

#include <algorithm>

#include "cpu/collectives.hpp"

namespace warpwalk::cpu {
namespace {

constexpr uint32_t kPassesPerTurn = 256;
/// After this many polls that changed nothing, or this many passes of any loop, a group lets the other lanes of its
/// warp run: they may hold the lock that it waits for.
constexpr uint32_t kPollsBeforeGivingWay = 16;
constexpr uint32_t kPassesBeforeGivingWay = 1 << 14;
constexpr uint64_t kAccessesPerSplit = 4;

}  // namespace

void WarpRunner::start(uint32_t block, uint32_t warp, uint8_t* sharedMemory) {
  state_.reset(block, warp);
  block_ = block;
  warp_ = static_cast<uint16_t>(warp);
  shared_ = sharedMemory;
  alive_ = machine_.launch.lanesOf(warp);
  groups_.assign(1, {0, alive_});
  passes_ = {};
  warpPasses_ = 0;
  idlePolls_ = 0;
}

void WarpRunner::park(Group group) {
  for (Group& other : groups_) {
    if (other.pc != group.pc || other.depth != group.depth || other.status != group.status) continue;
    other.lanes |= group.lanes;
    return;
  }
  groups_.push_back(group);
}

std::optional<WarpRunner::Group> WarpRunner::takeNextGroup() {
  const auto next = std::ranges::min_element(groups_, {}, [](const Group& group) {
    // Spinning groups take turns in the order in which they gave way.
    return std::pair(group.status, group.status == Status::Ready ? uint64_t{~group.depth} << 32 | group.pc : 0);
  });
  if (next == groups_.end() || next->status > Status::Spinning) return std::nullopt;
  const Group group{next->pc, next->lanes, next->depth};
  groups_.erase(next);
  return group;
}

bool WarpRunner::takeTurn() {
  bool progressed = false;
  while (true) {
    if (completeCollectives()) progressed = true;
    const auto group = takeNextGroup();
    if (!group) return progressed;
    if (!runGroup(*group)) return true;
    progressed = true;
  }
}

bool WarpRunner::runGroup(Group group) {
  const LaneMask lanes = group.lanes;
  const LaneWords active = expand(lanes);
  const Operation* operations = machine_.code.operations.data();
  Row* rows = state_.rows();
  uint32_t nextGroupPc = kNone;
  for (const Group& other : groups_) {
    if (other.status == Status::Ready && other.depth == group.depth) nextGroupPc = std::min(nextGroupPc, other.pc);
  }
  const auto pause = [&](uint32_t pc, Status status, bool goOn) {
    park({pc, lanes, group.depth, status});
    return goOn;
  };

  for (uint32_t pc = group.pc;;) {
    if (pc >= nextGroupPc) return pause(pc, Status::Ready, true);
    const Operation& operation = operations[pc++];
    switch (operation.op) {
      case Op::Compute:
        compute(operation, rows, active);
        if (operation.site != kNone) logValues(operation, lanes);
        break;
      case Op::Jump: {
        const LaneMask taken = operation.inputCount == 0 ? lanes : lanes & state_.lanesWhere(operation.inputs[0]);
        if (operation.site != kNone) log(operation, lanes, taken);
        if (taken == lanes) pc = operation.target;
        if (taken == lanes || taken == 0) break;
        park({operation.target, taken, group.depth});
        park({pc, lanes & ~taken, group.depth});
        return true;
      }
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (const LaneMask behind = machine_.random != nullptr ? stragglersOf(lanes) : 0) {
          park({pc - 1, behind, group.depth, Status::Spinning});
          park({pc - 1, lanes & ~behind, group.depth});
          return true;
        }
        access(operation, lanes, active);
        if (machine_.endsTurn() || machine_.launch.program.sites[operation.site].synchronising) {
          return pause(pc, Status::Ready, false);
        }
        break;
      case Op::LoadFrame:
      case Op::StoreFrame:
      case Op::LoadParameter: state_.accessOwnMemory(operation, lanes); break;
      case Op::Pass:
        if (!countPass(operation, lanes, active)) return false;
        if (idlePolls_ >= kPollsBeforeGivingWay || warpPasses_ % kPassesBeforeGivingWay == 0) {
          idlePolls_ = 0;
          return pause(pc, Status::Spinning, false);
        }
        if (warpPasses_ % kPassesPerTurn == 0) return pause(pc, Status::Ready, false);
        break;
      case Op::Barrier: return pause(pc - 1, Status::AtBarrier, true);
      case Op::Collective: return pause(pc - 1, Status::AtCollective, true);
      case Op::ReadMachine: readMachine(operation, lanes); break;
      case Op::Fence:
      case Op::Mark: {
        logValues(operation, lanes);
        const SiteKind kind = machine_.launch.program.sites[operation.site].kind;
        if (kind != SiteKind::Call && kind != SiteKind::Return) break;
        // Its jump comes next.
        park({operations[pc].target, lanes, kind == SiteKind::Call ? group.depth + 1 : group.depth - 1});
        return true;
      }
      case Op::Exit:
        log(operation, lanes);
        alive_ &= ~lanes;
        machine_.stalled = machine_.launch.program.sites[operation.site].kind == SiteKind::Stalled;
        return !machine_.stalled;
      case Op::Bind:
      case Op::Describe: break;
    }
  }
}

LaneMask WarpRunner::stragglersOf(LaneMask lanes) const {
  const uint64_t dice = (*machine_.random)();
  const bool apart = std::ranges::count(groups_, Status::Spinning, &Group::status) != 0;
  const LaneMask behind = lanes & static_cast<LaneMask>(dice >> 32);
  return apart || dice % kAccessesPerSplit != 0 || behind == lanes ? 0 : behind;
}

bool WarpRunner::countPass(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  ++machine_.passes;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) passes_[lane] += active[lane] & 1;
  // No lane has made more passes than its warp.
  if (++warpPasses_ <= machine_.passLimit) return true;
  LaneMask exhausted = 0;
  for (const uint32_t lane : Lanes{lanes}) exhausted |= passes_[lane] > machine_.passLimit ? laneBit(lane) : 0;
  if (exhausted == 0) return true;
  log(operation, exhausted);
  machine_.stalled = true;
  return false;
}

uint64_t* WarpRunner::log(const Operation& operation, LaneMask lanes, LaneMask flagged) {
  const auto columns = static_cast<uint16_t>(machine_.launch.program.sites[operation.site].columns);
  return machine_.batch.add({operation.site, block_, warp_, columns, lanes, flagged});
}

void WarpRunner::logValues(const Operation& operation, LaneMask lanes) {
  const Program& program = machine_.launch.program;
  uint64_t* words = log(operation, lanes);
  if (program.sites[operation.site].columns == 0) return;
  const Instruction& instruction = program.instructions[operation.instruction];
  for (const uint32_t lane : Lanes{lanes}) {
    if (operation.op == Op::Collective) *words++ = std::bit_cast<uint64_t>(inputsOf(operation, lane));
    if (operation.op == Op::Mark) {
      *words++ = lowBytes(state_.read(operation.inputs[0], lane), program.registerBytes[instruction.inputs[0].index()]);
    }
    for (uint32_t i = 0; i < operation.resultCount; ++i) {
      *words++ = lowBytes(state_.read(operation.results[i], lane), program.registerBytes[instruction.results[i]]);
    }
  }
}

void WarpRunner::readMachine(const Operation& operation, LaneMask lanes) {
  // The interpreter is one multiprocessor whose clocks advance with each look at them.
  const std::string& name = machine_.launch.program.instructions[operation.instruction].mnemonic;
  machine_.clock += 1000;
  const uint64_t value = name == "%smid"      ? 0
                         : name == "%nsmid"   ? 1
                         : name == "%warpid"  ? warp_
                         : name == "%nwarpid" ? 32
                                              : machine_.clock;
  for (const uint32_t lane : Lanes{lanes}) state_.write(operation.results[0], lane, value);
  logValues(operation, lanes);
}

LaneMask WarpRunner::membersOf(const Operation& collective, uint32_t lane, LaneMask group) const {
  if (collective.inputCount == 0) return group;
  return static_cast<LaneMask>(state_.read(collective.inputs[collective.inputCount - 1], lane));
}

CollectiveInputs WarpRunner::inputsOf(const Operation& collective, uint32_t lane) const {
  const auto shuffleInput = [&](size_t i) {
    return static_cast<uint16_t>(isShuffle(collective.collective) ? state_.read(collective.inputs[i], lane) : 0);
  };
  return {membersOf(collective, lane, 0), shuffleInput(1), shuffleInput(2)};
}

bool WarpRunner::completeCollectives() {
  if (std::ranges::count(groups_, Status::AtCollective, &Group::status) == 0) return false;
  const std::vector<Operation>& operations = machine_.code.operations;
  const std::vector<Group> groups = groups_;
  std::array<CollectiveResult, kWarpSize> results;
  LaneMask complete = 0;
  for (const Group& group : groups) {
    if (group.status != Status::AtCollective) continue;
    // Lanes may meet from different places in the code, as long as they ask for the same thing.
    const Operation& operation = operations[group.pc];
    Offers offers;
    std::array<LaneMask, kWarpSize> masks{};
    for (const Group& other : groups) {
      const Operation& theirs = operations[other.pc];
      if (other.status != Status::AtCollective || theirs.collective != operation.collective) continue;
      offers.present |= other.lanes;
      const uint32_t bytes = theirs.collective >= CollectiveKind::VoteAll && theirs.collective <= CollectiveKind::Ballot
                                 ? 1
                                 : theirs.type.bytes;
      for (const uint32_t lane : Lanes{other.lanes}) {
        offers.values[lane] = lowBytes(state_.read(theirs.inputs[0], lane), bytes);
        masks[lane] = membersOf(theirs, lane, other.lanes);
      }
    }
    for (const uint32_t lane : Lanes{group.lanes}) {
      const LaneMask members = membersOf(operation, lane, group.lanes);
      LaneMask awaited = members & alive_ & ~offers.present;
      for (const uint32_t afar : Lanes{members & offers.present & ~group.lanes}) {
        awaited |= masks[afar] != members ? laneBit(afar) : 0;
      }
      if (awaited != 0) continue;
      complete |= laneBit(lane);
      results[lane] =
          collect(operation, lane, members, offers, static_cast<uint32_t>(state_.read(operation.inputs[1], lane)),
                  static_cast<uint32_t>(state_.read(operation.inputs[2], lane)));
    }
  }
  groups_.clear();
  for (const Group& group : groups) {
    const Operation& operation = operations[group.pc];
    const LaneMask leaving = group.lanes & complete;
    for (const uint32_t lane : Lanes{leaving}) {
      if (operation.resultCount > 0) state_.write(operation.results[0], lane, results[lane].value);
      if (operation.resultCount > 1) state_.write(operation.results[1], lane, results[lane].predicate ? 1 : 0);
    }
    if (leaving != 0) logValues(operation, leaving);
    if (leaving != 0) park({group.pc + 1, leaving, group.depth});
    if (leaving != group.lanes) park({group.pc, group.lanes & ~leaving, group.depth, group.status});
  }
  return complete != 0;
}

bool WarpRunner::allAtBarrier() const {
  return std::ranges::all_of(groups_, [](const Group& group) { return group.status == Status::AtBarrier; });
}

uint32_t WarpRunner::barrierNumber() const {
  const auto numberOf = [this](const Group& group) {
    return static_cast<uint32_t>(state_.read(machine_.code.operations[group.pc].inputs[0], firstLane(group.lanes)));
  };
  const uint32_t number = numberOf(groups_[0]);
  return std::ranges::all_of(groups_, [&](const Group& group) { return numberOf(group) == number; }) ? number : kNone;
}

uint32_t WarpRunner::barrierVotes() const {
  uint32_t votes = 0;
  for (const Group& group : groups_) {
    const Operation& barrier = machine_.code.operations[group.pc];
    if (barrier.resultCount != 0) votes += laneCount(group.lanes & state_.lanesWhere(barrier.inputs[1]));
  }
  return votes;
}

void WarpRunner::leaveBarrier(uint32_t votes, uint32_t voters) {
  for (Group& group : groups_) {
    const Operation& barrier = machine_.code.operations[group.pc];
    const uint32_t result = barrier.collective == CollectiveKind::Count     ? votes
                            : barrier.collective == CollectiveKind::VoteAll ? uint32_t{votes == voters}
                                                                            : uint32_t{votes != 0};
    for (const uint32_t lane : Lanes{barrier.resultCount != 0 ? group.lanes : 0}) {
      state_.write(barrier.results[0], lane, result);
    }
    logValues(barrier, group.lanes);
    group = {group.pc + 1, group.lanes, group.depth};
  }
}

void WarpRunner::logWaiting() {
  for (const Group& group : groups_) {
    if (group.status > Status::Spinning) logValues(machine_.code.operations[group.pc], group.lanes);
  }
}

}  // namespace warpwalk::cpu
