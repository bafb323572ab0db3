// A warp's loads, stores and atomics.

#include "cpu/ahead/private_memory.hpp"
#include "cpu/atomics.hpp"
#include "cpu/undo_log.hpp"
#include "cpu/warp_runner.hpp"

namespace warpwalk::cpu {

void WarpRunner::applyAtomic(const Operation& operation, uint32_t lane, uint8_t* cell, uint64_t* words) {
  // The last input is the new value of a compare-and-swap. In any other atomic it is the operand again.
  const uint32_t bytes = operation.type.bytes;
  const uint64_t operand = lowBytes(state_.read(operation.inputs[1], lane), bytes);
  const uint64_t lastInput = lowBytes(state_.read(operation.inputs[operation.inputCount - 1], lane), bytes);
  words[kAtomicOperandColumn] = lastInput;

  if (cell != nullptr) {
    words[kValueColumn] = loadBits(cell, bytes);
    words[kAtomicResultColumn] =
        applyAtomicOperation(operation, words[kValueColumn], operand, lastInput, spaceOf(words[kAddressColumn]));
    copyBytes(cell, &words[kAtomicResultColumn], bytes);
    if (operation.polls && words[kAtomicResultColumn] != words[kValueColumn]) idlePolls_ = 0;
  }
  state_.write(operation.results[0], lane, words[kValueColumn]);
}

PrivateMemory* WarpRunner::privateMemoryFor(const Operation& operation, uint64_t address) const {
  PrivateMemory* memory = machine_.privateMemory;
  if (memory == nullptr || spaceOf(address) != Space::Global) return nullptr;
  return operation.op != Op::Load || memory->mayHoldBufferOf(address) ? memory : nullptr;
}

WarpRunner::Target WarpRunner::targetOf(const Operation& operation, uint32_t lane) {
  const Site& site = machine_.launch.program.sites[operation.site];
  const uint64_t pointer = state_.addressOf(operation, lane);
  const uint64_t address = machine_.map.resolve(pointer);
  const std::vector<Placement>& placements = machine_.map.placements();
  const Placement placement = rangeOf(address) < placements.size() ? placements[rangeOf(address)] : Placement{};
  if (!isAllowed(address, site.bytes, site.accessKind(), placement)) return {.address = address};

  uint8_t* storage = nullptr;
  switch (spaceOf(address)) {
    case Space::Shared: storage = shared_ + placement.offset; break;
    case Space::Local: storage = state_.localMemory(0) + placement.offset; break;
    // The cast is safe, because isAllowed() refuses every store to the arguments.
    case Space::Parameter: storage = const_cast<uint8_t*>(machine_.launch.arguments.data()); break;
    default: storage = machine_.memory[arrayIndexOf(address)].bytes.data();
  }
  return {.address = address,
          .storage = storage,
          .pointerToOffset = operation.offset - (pointer - offsetOf(address)),
          .lastOffset = placement.size - site.bytes};
}

LaneMask WarpRunner::resolveInOneArray(const Operation& operation, LaneMask lanes, ResolvedAccess& resolved) {
  const uint32_t leader = firstLane(lanes);
  const auto [address, storage, pointerToOffset, lastOffset] = targetOf(operation, leader);
  if (storage == nullptr) {
    resolved.addresses[leader] = address;
    resolved.invalidLanes |= laneBit(leader);
    return laneBit(leader);
  }

  // The other lanes share the leader's target if they are inside its array and aligned as it is.
  const uint64_t laneStride = spaceOf(address) == Space::Local ? machine_.launch.program.localBytes : 0;
  const uint64_t base = address - offsetOf(address);
  const uint64_t alignmentMask = machine_.launch.program.sites[operation.site].bytes - 1;
  const Row& row = state_.rows()[operation.inputs[0]];
  LaneMask unresolved = 0;
  for (const uint32_t lane : Lanes{lanes}) {
    const uint64_t offset = (uint64_t{row.high[lane]} << 32 | row.low[lane]) + pointerToOffset;
    if (offset > lastOffset || ((offset ^ address) & alignmentMask) != 0) [[unlikely]] {
      unresolved |= laneBit(lane);
      continue;
    }
    resolved.addresses[lane] = base + offset;
    resolved.pointers[lane] = storage + lane * laneStride + offset;
  }
  if (isPrivate(spaceOf(address))) resolved.privateLanes |= lanes & ~unresolved;

  if (PrivateMemory* memory = privateMemoryFor(operation, address)) {
    for (const uint32_t lane : Lanes{lanes & ~unresolved}) {
      resolved.pointers[lane] = memory->cellAt(resolved.addresses[lane], operation.op != Op::Load);
    }
  }
  return lanes & ~unresolved;
}

template <class Word>
bool WarpRunner::tryMoveWords(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  const uint32_t leader = firstLane(lanes);
  const auto [address, storage, pointerToOffset, lastOffset] = targetOf(operation, leader);
  if (storage == nullptr || isPrivate(spaceOf(address)) || lastOffset > INT32_MAX) return false;

  // Pointers with the same high word are as far apart as their low words, so 32-bit vectors can check all lanes at
  // once. That needs the low word not to wrap around within the array.
  const Row& pointers = state_.rows()[operation.inputs[0]];
  const uint32_t leaderLow = pointers.low[leader];
  const uint32_t leaderHigh = pointers.high[leader];
  const auto leaderOffset = static_cast<uint32_t>(offsetOf(address));
  if (leaderLow < leaderOffset || leaderLow - leaderOffset > UINT32_MAX - lastOffset) return false;

  LaneWords offsets;
  uint32_t anyMisfit = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = pointers.low[lane] - leaderLow + leaderOffset;
    const uint32_t outside = offsets[lane] > static_cast<uint32_t>(lastOffset) ? 1 : 0;
    const uint32_t otherHighWord = pointers.high[lane] ^ leaderHigh;
    const uint32_t misaligned = (offsets[lane] - leaderOffset) % uint32_t{sizeof(Word)};
    anyMisfit |= (outside | otherHighWord | misaligned) & active[lane];
  }
  if (anyMisfit != 0) return false;

  // Each lane moves its word, and logs its address and that word.
  const uint64_t base = address - leaderOffset;
  uint64_t* words = log(operation, lanes);
  PrivateMemory* const memory = privateMemoryFor(operation, address);
  const bool writes = operation.op == Op::Store;
  const auto forEachLane = [&](auto move) {
    for (const uint32_t lane : Lanes{lanes}) {
      *words++ = base + offsets[lane];
      *words++ = move(lane, memory == nullptr ? storage + offsets[lane] : memory->cellAt(base + offsets[lane], writes));
    }
  };

  if (writes) {
    for (const uint32_t lane : Lanes{machine_.undoLog != nullptr && spaceOf(address) == Space::Global ? lanes : 0}) {
      machine_.undoLog->save(base + offsets[lane]);
    }
    const Row& from = state_.rows()[operation.inputs[1]];
    forEachLane([&](uint32_t lane, uint8_t* cell) {
      const auto word = static_cast<Word>(uint64_t{from.high[lane]} << 32 | from.low[lane]);
      std::memcpy(cell, &word, sizeof(word));
      return word;
    });
    return true;
  }

  Row& to = state_.rows()[operation.results[0]];
  const bool extendsSign = operation.type.isSigned();
  forEachLane([&](uint32_t lane, const uint8_t* cell) {
    const uint64_t word = loadBits(cell, sizeof(Word));
    to.low[lane] = static_cast<uint32_t>(word);
    to.high[lane] = static_cast<uint32_t>((extendsSign ? signExtend(word, sizeof(Word)) : word) >> 32);
    return word;
  });
  return true;
}

void WarpRunner::access(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  const Site& site = machine_.launch.program.sites[operation.site];
  const AccessKind kind = site.accessKind();
  if (kind == AccessKind::Write) {
    idlePolls_ = 0;
  } else if (operation.polls) {
    ++idlePolls_;
  }

  if (kind != AccessKind::Atomic && site.bytes == operation.type.bytes) {
    if (site.bytes == 4 && tryMoveWords<uint32_t>(operation, lanes, active)) return;
    if (site.bytes == 8 && tryMoveWords<uint64_t>(operation, lanes, active)) return;
  }

  ResolvedAccess resolved;
  for (LaneMask remaining = lanes; remaining != 0;) remaining &= ~resolveInOneArray(operation, remaining, resolved);
  const auto& [addresses, pointers, invalidLanes, privateLanes] = resolved;

  // A valid access to the thread's own memory is not an event.
  if (privateLanes != 0 && kind == AccessKind::Read) {
    state_.loadFrom(operation, privateLanes, pointers);
  } else if (privateLanes != 0) {
    state_.storeTo(operation, privateLanes, pointers);
  }
  const LaneMask logged = lanes & ~privateLanes;
  if (logged == 0) return;

  const bool mustSave = machine_.undoLog != nullptr && kind != AccessKind::Read;
  for (const uint32_t lane : Lanes{mustSave ? logged & ~invalidLanes : 0}) {
    if (spaceOf(addresses[lane]) == Space::Global) machine_.undoLog->save(addresses[lane]);
  }

  // Log each lane's address. Atomics are carried out here too, lane by lane.
  uint64_t* words = log(operation, logged, invalidLanes);
  const uint32_t bytes = site.bytes;
  const uint32_t columns = site.columns;
  LanePointers loggedValues;
  for (const uint32_t lane : Lanes{logged}) {
    words[kAddressColumn] = addresses[lane];
    loggedValues[lane] = reinterpret_cast<uint8_t*>(&words[kValueColumn]);
    if (kind == AccessKind::Atomic) {
      applyAtomic(operation, lane, hasLane(invalidLanes, lane) ? nullptr : pointers[lane], words);
    }
    words += columns;
  }

  // Loads and stores pass through the log, so an invalid load gives zero and an invalid store still logs its value.
  if (kind == AccessKind::Read) {
    for (const uint32_t lane : Lanes{logged & ~invalidLanes}) copyBytes(loggedValues[lane], pointers[lane], bytes);
    state_.loadFrom(operation, logged, loggedValues);
  } else if (kind == AccessKind::Write) {
    state_.storeTo(operation, logged, loggedValues);
    for (const uint32_t lane : Lanes{logged & ~invalidLanes}) copyBytes(pointers[lane], loggedValues[lane], bytes);
  }
}

}  // namespace warpwalk::cpu
