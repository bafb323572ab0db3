#include "cpu/thread_runner.hpp"

#include "cpu/collectives.hpp"

namespace warpwalk::cpu {
namespace {

/// A loop that logs nothing for this long is the endless one at which the recording ends.
constexpr uint64_t kMostSilentPasses = 1 << 16;
constexpr uint32_t kMostImaginedOperations = 2000;

}  // namespace

ThreadRunner::ThreadRunner(const Launch& launch, const Code& code, const MemoryMap& map, const EventLog& log,
                           std::span<const uint32_t> events, ThreadId thread)
    : launch_(launch),
      code_(code),
      map_(map),
      log_(log),
      events_(events),
      lane_(thread.thread % kWarpSize),
      state_(code, launch),
      active_(expand(laneBit(lane_))) {
  state_.reset(thread.block, thread.thread / kWarpSize);
}

uint64_t ThreadRunner::valueOf(uint32_t index) const {
  return lowBytes(state_.read(code_.rowOfRegister[index], lane_), launch_.program.registerBytes[index]);
}

uint64_t ThreadRunner::frameBits(uint32_t offset, uint32_t bytes) {
  return uint64_t{offset} + bytes <= launch_.program.localBytes ? loadBits(state_.localMemory(lane_) + offset, bytes)
                                                                : 0;
}

const uint64_t* ThreadRunner::takeEvent(const Operation& operation, Executed& executed) {
  const Event& event = log_.events[events_[eventsTaken_]];
  if (event.site != operation.site) {
    departed_ = true;
    return nullptr;
  }
  executed.event = eventsTaken_++;
  passesSinceEvent_ = 0;
  return log_.wordsOf(event, lane_);
}

void ThreadRunner::takeResults(const Operation& operation, Executed& executed) {
  const uint64_t* words = takeEvent(operation, executed);
  if (departed_) return;
  const uint32_t columns = launch_.program.sites[operation.site].columns;
  for (uint32_t i = 0; i < operation.resultCount && operation.resultCount <= columns; ++i) {
    state_.write(operation.results[i], lane_, words[columns - operation.resultCount + i]);
  }
}

std::optional<uint32_t> ThreadRunner::privateOffsetOf(const Site& site, uint64_t address) const {
  if (map_.arrayAt(address) == nullptr || !isPrivate(spaceOf(address))) return std::nullopt;
  const Placement& placement = map_.placements()[rangeOf(address)];
  if (!isAllowed(address, site.bytes, site.accessKind(), placement)) return std::nullopt;
  return static_cast<uint32_t>(placement.offset + offsetOf(address));
}

void ThreadRunner::access(const Operation& operation, Executed& executed) {
  const Site& site = launch_.program.sites.at(operation.site);
  const uint64_t address = map_.resolve(state_.addressOf(operation, lane_));
  const uint32_t count = operation.op == Op::Store ? operation.inputCount - 1U : operation.resultCount;
  departed_ = !site.isAccess() || count * operation.type.bytes != site.bytes;
  if (departed_) return;
  if (const auto offset = privateOffsetOf(site, address)) {
    if (spaceOf(address) == Space::Parameter) return state_.loadFrom(operation, lane_, &launch_.arguments[*offset]);
    executed.frameOffset = offset;
    uint8_t* place = state_.localMemory(lane_) + *offset;
    return operation.op == Op::Load ? state_.loadFrom(operation, lane_, place)
                                    : state_.storeTo(operation, lane_, place);
  }
  const uint64_t* words = takeEvent(operation, executed);
  if (departed_) return;
  departed_ = words[kAddressColumn] != address;
  if (operation.op != Op::Store) return state_.loadFrom(operation, lane_, &words[kValueColumn]);
  std::array<uint64_t, 4> stored{};
  state_.storeTo(operation, lane_, stored.data());
  departed_ = departed_ || std::memcmp(stored.data(), &words[kValueColumn], site.bytes) != 0;
}

std::optional<ThreadRunner::Executed> ThreadRunner::next() {
  while (eventsTaken_ < events_.size() && pc_ < code_.operations.size() && !departed_ &&
         passesSinceEvent_ < kMostSilentPasses) {
    const Operation& operation = code_.operations[pc_++];
    Executed executed{operation.instruction};
    switch (operation.op) {
      case Op::Compute:
        compute(operation, state_.rows(), active_);
        if (operation.site != kNone) takeResults(operation, executed);
        break;
      case Op::Jump: {
        const bool taken = operation.inputCount == 0 || (state_.read(operation.inputs[0], lane_) & 1) != 0;
        if (operation.site != kNone) takeEvent(operation, executed);
        if (executed.event != kNone) departed_ = hasLane(log_.events[events_[executed.event]].flagged, lane_) != taken;
        if (taken && operation.target < pc_) ++passesSinceEvent_;
        otherWay_ = taken ? pc_ : operation.target;
        if (taken) pc_ = operation.target;
        break;
      }
      case Op::Load:
      case Op::Store:
      case Op::Atomic: access(operation, executed); break;
      case Op::LoadFrame:
      case Op::StoreFrame:
        executed.frameOffset = static_cast<uint32_t>(state_.addressOf(operation, lane_));
        [[fallthrough]];
      case Op::LoadParameter: state_.accessOwnMemory(operation, laneBit(lane_)); break;
      case Op::Pass:
        if (log_.events[events_[eventsTaken_]].site == operation.site) takeEvent(operation, executed);
        break;
      case Op::Bind:
      case Op::Describe: break;
      default:
        if (operation.op == Op::Collective && isShuffle(operation.collective)) {
          const auto input = [&](size_t i) { return static_cast<uint32_t>(state_.read(operation.inputs[i], lane_)); };
          executed.sourceLane =
              shuffleSource(shuffleModeOf(operation.collective), lane_, input(1), input(2)).value_or(lane_);
        }
        takeResults(operation, executed);
    }
    if (operation.endsInstruction && !departed_) return executed;
  }
  return std::nullopt;
}

std::vector<ThreadRunner::AvoidedWrite> ThreadRunner::writesAvoidedBefore(uint32_t end) const {
  struct Path {
    WarpState state;
    std::vector<bool> unknown;  ///< By row: it would have come from outside the thread.
    uint32_t pc;
  };
  std::vector<AvoidedWrite> writes;
  std::vector<Path> paths{{state_, std::vector<bool>(code_.rowCount), otherWay_}};
  for (uint32_t done = 0; !paths.empty() && done < kMostImaginedOperations; ++done) {
    auto& [state, unknown, pc] = paths.back();
    const Operation* next = pc < code_.operations.size() ? &code_.operations[pc++] : nullptr;
    // Another pass of a loop is not what this jump decided.
    if (next == nullptr || next->instruction >= end || next->op == Op::Exit || next->op == Op::Pass) {
      paths.pop_back();
      continue;
    }
    const Operation& operation = *next;
    const auto isUnknown = [&](uint32_t row) { return unknown[row]; };
    const bool blind = operation.inputCount > 0 && isUnknown(operation.inputs[0]);
    bool known = false;
    if (operation.op == Op::Compute) {
      known = std::none_of(operation.inputs.begin(), operation.inputs.begin() + operation.inputCount, isUnknown);
      compute(operation, state.rows(), active_);
    } else if (operation.op == Op::Jump && blind) {
      paths.push_back({state, unknown, operation.target});
      continue;
    } else if (operation.op == Op::Jump) {
      if (operation.inputCount == 0 || (state.read(operation.inputs[0], lane_) & 1) != 0) pc = operation.target;
    } else if (operation.op == Op::LoadParameter || (operation.op == Op::LoadFrame && !blind)) {
      known = operation.op == Op::LoadParameter || std::ranges::none_of(writes, [&](const AvoidedWrite& write) {
                return write.frameOffset == state.addressOf(operation, lane_);
              });
      state.accessOwnMemory(operation, laneBit(lane_));
    } else if (operation.op == Op::StoreFrame && !blind) {
      writes.push_back({operation.instruction, 0, static_cast<uint32_t>(state.addressOf(operation, lane_))});
    } else if ((operation.op == Op::Store || operation.op == Op::Atomic) && !blind) {
      const uint64_t address = map_.resolve(state.addressOf(operation, lane_));
      writes.push_back(
          {operation.instruction, address, privateOffsetOf(launch_.program.sites.at(operation.site), address)});
    }
    for (uint32_t i = 0; i < operation.resultCount; ++i) unknown[operation.results[i]] = !known;
  }
  return writes;
}

}  // namespace warpwalk::cpu
