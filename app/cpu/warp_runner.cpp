#include "cpu/warp_runner.hpp"

#include <algorithm>

#include "cpu/ahead/tape_recorder.hpp"

namespace warpwalk::cpu {
namespace {

/// A warp yields to the other warps after this many loop passes.
constexpr uint32_t kPassesPerTurn = 256;
/// After this many polls that changed nothing, a group lets the other lanes of its warp run, because they may hold the
/// lock that it waits for.
constexpr uint32_t kPollsBeforeYielding = 16;
/// A group also yields to the other lanes after this many passes of any loop, in case it spins without polling.
constexpr uint32_t kPassesBeforeYielding = 1 << 14;
/// In a random schedule, a group splits at about one in this many accesses.
constexpr uint64_t kAccessesPerSplit = 4;

/// The interpreter's clocks advance by this much each time a warp reads one.
constexpr uint64_t kTicksPerRead = 1000;
/// The value of `%nwarpid`.
constexpr uint64_t kWarpSlots = 32;

}  // namespace

void WarpRunner::start(uint32_t block, uint32_t warp, uint8_t* sharedMemory) {
  state_.reset(block, warp);
  block_ = block;
  warp_ = static_cast<uint16_t>(warp);
  shared_ = sharedMemory;
  alive_ = machine_.launch.lanesOf(warp);
  groups_.assign(1, {0, alive_});
  lanePasses_ = {};
  warpPasses_ = 0;
  idlePolls_ = 0;
  hasArrived_ = false;
}

void WarpRunner::park(Group group) {
  for (Group& other : groups_) {
    if (other.pc != group.pc || other.callDepth != group.callDepth || other.status != group.status) continue;
    other.lanes |= group.lanes;
    return;
  }
  groups_.push_back(group);
}

std::vector<WarpRunner::Position> WarpRunner::positions() const {
  std::vector<Position> all;
  for (const Group& group : groups_) all.push_back({group.pc, group.lanes, group.isBlocked()});
  return all;
}

std::optional<WarpRunner::Group> WarpRunner::takeNextGroup() {
  const auto next = std::ranges::min_element(groups_, {}, [](const Group& group) {
    // Among ready groups the deepest comes first, and then the lowest program counter. Spinning groups all tie, so they
    // take turns in the order in which they yielded.
    const uint64_t rank = group.status == Status::Ready ? uint64_t{~group.callDepth} << 32 | group.pc : 0;
    return std::pair(group.status, rank);
  });
  if (next == groups_.end() || next->isBlocked()) return std::nullopt;

  const Group group{next->pc, next->lanes, next->callDepth};
  groups_.erase(next);
  return group;
}

bool WarpRunner::takeTurn() {
  bool progressed = false;
  while (true) {
    if (completeCollectives()) progressed = true;
    const auto group = takeNextGroup();
    if (!group) return progressed;
    if (runGroup(*group) == Turn::Ends) return true;
    progressed = true;
  }
}

WarpRunner::Turn WarpRunner::runGroup(Group group) {
  const LaneMask lanes = group.lanes;
  const LaneWords active = expandMask(lanes);
  const Operation* operations = machine_.code.operations.data();
  Row* rows = state_.rows();
  TapeRecorder* const recorder = machine_.recorder;

  // The group stops when it reaches or passes another ready group, so that the two can reconverge.
  uint32_t nextGroupPc = kNone;
  for (const Group& other : groups_) {
    if (other.status == Status::Ready && other.callDepth == group.callDepth) {
      nextGroupPc = std::min(nextGroupPc, other.pc);
    }
  }
  const auto pause = [&](uint32_t pc, Status status, Turn turn) {
    park({pc, lanes, group.callDepth, status});
    return turn;
  };

  for (uint32_t pc = group.pc;;) {
    if (pc >= nextGroupPc) return pause(pc, Status::Ready, Turn::Continues);
    const Operation& operation = operations[pc++];
    ++machine_.operations;
    if (recorder != nullptr) [[unlikely]] {
      recorder->before({warp_, state_, operation, lanes});
    }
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

        // The lanes diverge.
        park({operation.target, taken, group.callDepth});
        park({pc, lanes & ~taken, group.callDepth});
        return Turn::Continues;
      }

      case Op::Load:
      case Op::Store:
      case Op::Atomic: {
        // A random schedule may split the group just before the access.
        const LaneMask stragglers = machine_.random != nullptr ? pickStragglers(lanes) : 0;
        if (stragglers != 0) {
          park({pc - 1, stragglers, group.callDepth, Status::Spinning});
          park({pc - 1, lanes & ~stragglers, group.callDepth});
          return Turn::Continues;
        }

        access(operation, lanes, active);
        if (machine_.endsTurn() || machine_.launch.program.sites[operation.site].synchronising) {
          return pause(pc, Status::Ready, Turn::Ends);
        }
        break;
      }

      case Op::LoadFrame:
      case Op::StoreFrame:
      case Op::LoadParameter: state_.accessOwnMemory(operation, lanes); break;

      case Op::LoopBackEdge:
        if (!countPass(operation, lanes, active)) return Turn::Ends;
        if (idlePolls_ >= kPollsBeforeYielding || warpPasses_ % kPassesBeforeYielding == 0) {
          idlePolls_ = 0;
          return pause(pc, Status::Spinning, Turn::Ends);
        }
        if (warpPasses_ % kPassesPerTurn == 0) return pause(pc, Status::Ready, Turn::Ends);
        break;

      // A blocked group keeps its program counter on the operation that it waits at.
      case Op::Barrier: return pause(pc - 1, statusAt(operation), Turn::Continues);
      case Op::Collective: return pause(pc - 1, Status::AtCollective, Turn::Continues);

      case Op::ReadSpecialRegister: readMachineRegister(operation, lanes); break;

      case Op::Fence:
      case Op::Mark: {
        logValues(operation, lanes);
        const SiteKind kind = machine_.launch.program.sites[operation.site].kind;
        if (kind != SiteKind::Call && kind != SiteKind::Return) break;

        // The mark of a recursive call or return is followed by its jump. Take that jump, and change the depth.
        park({operations[pc].target, lanes, kind == SiteKind::Call ? group.callDepth + 1 : group.callDepth - 1});
        return Turn::Continues;
      }

      case Op::Exit:
        log(operation, lanes);
        alive_ &= ~lanes;
        machine_.stalled = machine_.launch.program.sites[operation.site].kind == SiteKind::Stalled;
        return machine_.stalled ? Turn::Ends : Turn::Continues;

      case Op::Bind:
      case Op::Describe: break;
    }
  }
}

LaneMask WarpRunner::pickStragglers(LaneMask lanes) const {
  // The low bits of one random number decide whether to split, and its high bits pick the lanes.
  const uint64_t randomBits = (*machine_.random)();
  const bool alreadySplit = std::ranges::count(groups_, Status::Spinning, &Group::status) != 0;
  if (alreadySplit || randomBits % kAccessesPerSplit != 0) return 0;
  const LaneMask stragglers = lanes & static_cast<LaneMask>(randomBits >> 32);
  return stragglers == lanes ? 0 : stragglers;
}

bool WarpRunner::countPass(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  ++machine_.passes;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) lanePasses_[lane] += active[lane] & 1;
  // No lane has made more passes than its warp, so the lanes need no check while the warp is within the limit.
  ++warpPasses_;
  if (warpPasses_ <= machine_.passLimit) return true;

  LaneMask exhausted = 0;
  for (const uint32_t lane : Lanes{lanes}) {
    if (lanePasses_[lane] > machine_.passLimit) exhausted |= laneBit(lane);
  }
  const auto nextPc = static_cast<uint32_t>(&operation - machine_.code.operations.data()) + 1;
  if (exhausted != 0) exhausted = machine_.judge(*this, nextPc, lanes, exhausted);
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
  const bool isPartialBarrier = program.sites[operation.site].kind == SiteKind::PartialBarrier;
  const std::span<const uint32_t> results = machine_.code.resultsOf(operation);
  for (const uint32_t lane : Lanes{lanes}) {
    if (operation.op == Op::Collective) *words++ = std::bit_cast<uint64_t>(loggedInputsOf(operation, lane));
    if (isPartialBarrier) *words++ = std::bit_cast<uint64_t>(partialInputsOf(operation, lane));
    if (operation.op == Op::Mark) {
      *words++ = lowBytes(state_.read(operation.inputs[0], lane), program.registerBytes[instruction.inputs[0].index()]);
    }
    for (uint32_t i = 0; i < results.size(); ++i) {
      *words++ = lowBytes(state_.read(results[i], lane), program.registerBytes[instruction.results[i]]);
    }
  }
}

void WarpRunner::readMachineRegister(const Operation& operation, LaneMask lanes) {
  machine_.clock += kTicksPerRead;

  // Blocks go to the SMs in turn. The registers that are not named here are clocks.
  const std::string& name = machine_.launch.program.instructions[operation.instruction].mnemonic;
  uint64_t value = machine_.clock;
  if (name == "%smid") value = block_ % machine_.multiprocessors;
  if (name == "%nsmid") value = machine_.multiprocessors;
  if (name == "%warpid") value = warp_;
  if (name == "%nwarpid") value = kWarpSlots;

  for (const uint32_t lane : Lanes{lanes}) state_.write(operation.results[0], lane, value);
  logValues(operation, lanes);
}

}  // namespace warpwalk::cpu
