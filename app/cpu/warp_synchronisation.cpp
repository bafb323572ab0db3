// A warp's collectives and barriers.
#include <algorithm>

#include "cpu/ahead/tape_recorder.hpp"
#include "cpu/collectives.hpp"
#include "cpu/warp_runner.hpp"
#include "trace/collective/mbarrier.hpp"

namespace warpwalk::cpu {
namespace {

/// Returns the result of a `bar.red` to which `votes` of `voters` threads brought a true predicate.
uint32_t barrierReduction(CollectiveKind kind, uint32_t votes, uint32_t voters) {
  switch (kind) {
    case CollectiveKind::Count: return votes;
    case CollectiveKind::VoteAll: return uint32_t{votes == voters};
    default: return uint32_t{votes != 0};
  }
}

}  // namespace

LaneMask WarpRunner::memberMaskOf(const Operation& collective, uint32_t lane, LaneMask group) const {
  if (collective.inputCount == 0) return group;
  return static_cast<LaneMask>(state_.read(collective.inputs[collective.inputCount - 1], lane));
}

CollectiveInputs WarpRunner::loggedInputsOf(const Operation& collective, uint32_t lane) const {
  CollectiveInputs inputs{.mask = memberMaskOf(collective, lane, 0)};
  if (shuffleModeOf(collective.collective).has_value()) {
    inputs.selector = static_cast<uint16_t>(state_.read(collective.inputs[1], lane));
    inputs.clamp = static_cast<uint16_t>(state_.read(collective.inputs[2], lane));
  }
  return inputs;
}

LaneMask WarpRunner::evaluateArrivedLanes(const Group& group, std::array<CollectiveResult, kWarpSize>& results) const {
  const std::vector<Operation>& operations = machine_.code.operations;
  const Operation& operation = operations[group.pc];

  // Lanes may meet from different places in the code, as long as they wait at the same kind of collective.
  Contributions contributions;
  std::array<LaneMask, kWarpSize> memberMasks{};
  for (const Group& other : groups_) {
    const Operation& theirs = operations[other.pc];
    if (other.status != Status::AtCollective || theirs.collective != operation.collective) continue;
    contributions.present |= other.lanes;
    const uint32_t bytes = isVote(theirs.collective) ? 1 : theirs.type.bytes;
    for (const uint32_t lane : Lanes{other.lanes}) {
      contributions.values[lane] = lowBytes(state_.read(theirs.inputs[0], lane), bytes);
      memberMasks[lane] = memberMaskOf(theirs, lane, other.lanes);
    }
  }

  // A lane waits for each member that is alive and has not arrived. A member in another group has arrived only if it
  // passed the same mask.
  LaneMask complete = 0;
  for (const uint32_t lane : Lanes{group.lanes}) {
    const LaneMask members = memberMaskOf(operation, lane, group.lanes);
    LaneMask awaited = members & alive_ & ~contributions.present;
    for (const uint32_t member : Lanes{members & contributions.present & ~group.lanes}) {
      if (memberMasks[member] != members) awaited |= laneBit(member);
    }
    if (awaited != 0) continue;

    const auto selector = static_cast<uint32_t>(state_.read(operation.inputs[1], lane));
    const auto clamp = static_cast<uint32_t>(state_.read(operation.inputs[2], lane));
    results[lane] = evaluateCollective(operation, lane, members, contributions, selector, clamp);
    complete |= laneBit(lane);
  }
  return complete;
}

bool WarpRunner::completeCollectives() {
  if (std::ranges::count(groups_, Status::AtCollective, &Group::status) == 0) return false;

  // Compute every result before writing any, because a result may overwrite an input that another lane needs.
  std::array<CollectiveResult, kWarpSize> results;
  LaneMask complete = 0;
  for (const Group& group : groups_) {
    if (group.status == Status::AtCollective) complete |= evaluateArrivedLanes(group, results);
  }

  // Regroup the lanes: those that are complete move on, and the others stay as they were.
  const std::vector<Group> oldGroups = groups_;
  groups_.clear();
  for (const Group& group : oldGroups) {
    const Operation& operation = machine_.code.operations[group.pc];
    const LaneMask leaving = group.lanes & complete;
    TapeRecorder* const recorder = leaving != 0 ? machine_.recorder : nullptr;
    if (recorder != nullptr) recorder->beforeLeaving({warp_, state_, operation, leaving});
    for (const uint32_t lane : Lanes{leaving}) {
      if (operation.resultCount > 0) state_.write(operation.results[0], lane, results[lane].value);
      if (operation.resultCount > 1) state_.write(operation.results[1], lane, results[lane].predicate ? 1 : 0);
    }
    if (leaving != 0) {
      if (operation.collective == CollectiveKind::Matrix) {
        machine_.code.matrices[operation.target].run(state_.rows(), leaving);
      }
      logValues(operation, leaving);
      if (recorder != nullptr) recorder->afterLeaving(machine_.batch);
      park({group.pc + 1, leaving, group.callDepth});
    }
    if (leaving != group.lanes) park({group.pc, group.lanes & ~leaving, group.callDepth, group.status});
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
    if (barrier.resultCount != 0) {
      votes += laneCount(group.lanes & state_.lanesWhere(barrier.inputs[barrier.inputCount - 1]));
    }
  }
  return votes;
}

void WarpRunner::leaveBarrier(uint32_t votes, uint32_t voters) {
  hasArrived_ = false;
  for (Group& group : groups_) {
    const Operation& barrier = machine_.code.operations[group.pc];
    if (machine_.recorder != nullptr) machine_.recorder->beforeLeaving({warp_, state_, barrier, group.lanes});
    if (barrier.resultCount != 0) {
      const uint32_t result = barrierReduction(barrier.collective, votes, voters);
      for (const uint32_t lane : Lanes{group.lanes}) state_.write(barrier.results[0], lane, result);
    }
    logValues(barrier, group.lanes);
    if (machine_.recorder != nullptr) machine_.recorder->afterLeaving(machine_.batch);
    group = {group.pc + 1, group.lanes, group.callDepth};
  }
}

WarpRunner::Status WarpRunner::statusAt(const Operation& barrier) const {
  const SiteKind kind = machine_.launch.program.sites[barrier.site].kind;
  if (kind == SiteKind::PhaseWait) return Status::AtPhase;
  return kind == SiteKind::PartialBarrier ? Status::AtPartialBarrier : Status::AtBarrier;
}

const Site* WarpRunner::barrierOfThreadZero() const {
  if (warp_ != 0) return nullptr;
  const auto group = std::ranges::find_if(groups_, [](const Group& each) { return hasLane(each.lanes, 0); });
  return group != groups_.end() ? &machine_.launch.program.sites[machine_.code.operations[group->pc].site] : nullptr;
}

PartialBarrierInputs WarpRunner::partialInputsOf(const Operation& barrier, uint32_t lane) const {
  return {static_cast<uint32_t>(state_.read(barrier.inputs[0], lane)),
          static_cast<uint32_t>(state_.read(barrier.inputs[1], lane))};
}

std::optional<WarpRunner::PartialArrival> WarpRunner::arriveAtPartialBarrier() {
  const auto isThere = [](const Group& group) { return group.status == Status::AtPartialBarrier; };
  if (hasArrived_ || alive_ == 0 || !std::ranges::all_of(groups_, isThere) || barrierNumber() == kNone) {
    return std::nullopt;
  }

  hasArrived_ = true;
  PartialArrival arrival;
  for (const Group& group : groups_) {
    const Operation& barrier = machine_.code.operations[group.pc];
    arrival.inputs = partialInputsOf(barrier, firstLane(group.lanes));
    arrival.waits = arrival.waits || machine_.launch.program.sites[barrier.site].waitsForOthers();
  }
  return arrival;
}

bool WarpRunner::isPhaseOver(const Operation& wait, uint32_t lane) const {
  // Nothing waits at a bad address, so that the load which follows can report it.
  const uint64_t address = state_.addressOf(wait, lane);
  if (spaceOf(address) != Space::Shared || machine_.map.arrayAt(address) == nullptr) return true;
  const Placement& placement = machine_.map.placements()[rangeOf(address)];
  if (!isAllowed(address, sizeof(uint64_t), AccessKind::Read, placement)) return true;

  const uint64_t object = loadBits(shared_ + placement.offset + offsetOf(address), sizeof(uint64_t));
  return mbarrier::parityOf(object) != state_.read(wait.inputs[1], lane);
}

bool WarpRunner::leaveCompletePhases() {
  LaneMask leaving = 0;
  for (const Group& group : groups_) {
    for (const uint32_t lane : Lanes{group.status == Status::AtPhase ? group.lanes : 0}) {
      if (isPhaseOver(machine_.code.operations[group.pc], lane)) leaving |= laneBit(lane);
    }
  }
  if (leaving == 0) return false;

  for (const Group& group : std::exchange(groups_, {})) {
    if (const LaneMask lanes = group.lanes & leaving) {
      log(machine_.code.operations[group.pc], lanes);
      park({group.pc + 1, lanes, group.callDepth});
    }
    if (const LaneMask lanes = group.lanes & ~leaving) park({group.pc, lanes, group.callDepth, group.status});
  }
  return true;
}

void WarpRunner::logWaiting() {
  for (const Group& group : groups_) {
    if (group.isBlocked()) logValues(machine_.code.operations[group.pc], group.lanes);
  }
}

}  // namespace warpwalk::cpu
