// A warp's loads, stores and atomics.
#include "cpu/atomics.hpp"

#include <cfenv>
#include "cpu/warp_runner.hpp"

namespace warpwalk::cpu {

void WarpRunner::applyAtomic(const Operation& operation, uint32_t lane, uint8_t* place, uint64_t* words) {
  const uint32_t bytes = operation.type.bytes;
  const uint64_t operand = lowBytes(state_.read(operation.inputs[1], lane), bytes);
  const uint64_t last = lowBytes(state_.read(operation.inputs[operation.inputCount - 1], lane), bytes);
  words[kAtomicOperandColumn] = last;
  if (place != nullptr) {
    words[kValueColumn] = loadBits(place, bytes);
    if (operation.rounding != FE_TONEAREST) std::fesetround(operation.rounding);
    words[kAtomicResultColumn] =
        combine(operation.atomic, operation.type, words[kValueColumn], operand, last, spaceOf(words[kAddressColumn]));
    if (operation.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    copyBytes(place, &words[kAtomicResultColumn], bytes);
    if (words[kAtomicResultColumn] != words[kValueColumn]) idlePolls_ = 0;
  }
  state_.write(operation.results[0], lane, words[kValueColumn]);
}

WarpRunner::Target WarpRunner::targetOf(const Operation& operation, uint32_t lane) {
  const Site& site = machine_.launch.program.sites[operation.site];
  const uint64_t pointer = state_.addressOf(operation, lane);
  const uint64_t address = machine_.map.resolve(pointer);
  const std::vector<Placement>& placements = machine_.map.placements();
  const Placement placement = rangeOf(address) < placements.size() ? placements[rangeOf(address)] : Placement{};
  if (!isAllowed(address, site.bytes, site.accessKind(), placement)) return {.address = address};

  // Nothing is ever stored to the arguments: isAllowed refuses it.
  const Space space = spaceOf(address);
  return {.address = address,
          .storage = space == Space::Shared      ? shared_ + placement.offset
                     : space == Space::Local     ? state_.localMemory(0) + placement.offset
                     : space == Space::Parameter ? const_cast<uint8_t*>(machine_.launch.arguments.data())
                                                 : machine_.memory[arrayIndexOf(address)].bytes.data(),
          .shift = operation.offset - (pointer - offsetOf(address)),
          .last = placement.size - site.bytes};
}

LaneMask WarpRunner::locateInOneArray(const Operation& operation, LaneMask lanes, Located& located) {
  const uint32_t leader = firstLane(lanes);
  const auto [address, storage, shift, last] = targetOf(operation, leader);
  if (storage == nullptr) {
    located.addresses[leader] = address;
    located.bad |= laneBit(leader);
    return laneBit(leader);
  }
  const uint64_t stride = spaceOf(address) == Space::Local ? machine_.launch.program.localBytes : 0;
  const uint64_t base = address - offsetOf(address);
  const uint64_t unaligned = machine_.launch.program.sites[operation.site].bytes - 1;
  const Row& row = state_.rows()[operation.inputs[0]];
  LaneMask others = 0;
  for (const uint32_t lane : Lanes{lanes}) {
    const uint64_t offset = (uint64_t{row.high[lane]} << 32 | row.low[lane]) + shift;
    if (offset > last || ((offset ^ address) & unaligned) != 0) [[unlikely]] {
      others |= laneBit(lane);
      continue;
    }
    located.addresses[lane] = base + offset;
    located.places[lane] = storage + lane * stride + offset;
  }
  if (isPrivate(spaceOf(address))) located.own |= lanes & ~others;
  return lanes & ~others;
}

template <class Word>
bool WarpRunner::moveWords(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  const uint32_t leader = firstLane(lanes);
  const auto [address, storage, shift, last] = targetOf(operation, leader);
  if (storage == nullptr || isPrivate(spaceOf(address)) || last > INT32_MAX) return false;
  // Pointers that share their high half are as far apart as their low halves, which vectors can compare.
  const Row& pointers = state_.rows()[operation.inputs[0]];
  const uint32_t first = pointers.low[leader];
  const uint32_t high = pointers.high[leader];
  const auto start = static_cast<uint32_t>(offsetOf(address));
  if (first < start || first - start > UINT32_MAX - last) return false;
  LaneWords offsets;
  uint32_t strays = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = pointers.low[lane] - first + start;
    const uint32_t outside = offsets[lane] > static_cast<uint32_t>(last) ? 1 : 0;
    strays |=
        (outside | (pointers.high[lane] ^ high) | (offsets[lane] - start) % uint32_t{sizeof(Word)}) & active[lane];
  }
  if (strays != 0) return false;

  const uint64_t base = address - start;
  uint64_t* words = log(operation, lanes);
  const auto forEachLane = [&](auto move) {
    for (const uint32_t lane : Lanes{lanes}) {
      *words++ = base + offsets[lane];
      *words++ = move(lane, storage + offsets[lane]);
    }
  };
  if (operation.op == Op::Store) {
    const Row& from = state_.rows()[operation.inputs[1]];
    forEachLane([&](uint32_t lane, uint8_t* place) {
      const auto word = static_cast<Word>(uint64_t{from.high[lane]} << 32 | from.low[lane]);
      std::memcpy(place, &word, sizeof(word));
      return word;
    });
    return true;
  }
  Row& to = state_.rows()[operation.results[0]];
  const bool extendsSign = operation.type.isSigned();
  forEachLane([&](uint32_t lane, const uint8_t* place) {
    const uint64_t word = loadBits(place, sizeof(Word));
    to.low[lane] = static_cast<uint32_t>(word);
    to.high[lane] = static_cast<uint32_t>((extendsSign ? signExtend(word, sizeof(Word)) : word) >> 32);
    return word;
  });
  return true;
}

void WarpRunner::access(const Operation& operation, LaneMask lanes, const LaneWords& active) {
  const Site& site = machine_.launch.program.sites[operation.site];
  const AccessKind kind = site.accessKind();
  idlePolls_ = kind == AccessKind::Write ? 0 : idlePolls_ + (site.synchronising ? 1 : 0);
  if (kind != AccessKind::Atomic && site.bytes == operation.type.bytes) {
    if (site.bytes == 4 && moveWords<uint32_t>(operation, lanes, active)) return;
    if (site.bytes == 8 && moveWords<uint64_t>(operation, lanes, active)) return;
  }
  Located located;
  for (LaneMask left = lanes; left != 0;) left &= ~locateInOneArray(operation, left, located);
  const auto& [addresses, places, bad, own] = located;
  if (own != 0) {
    kind == AccessKind::Read ? state_.loadFrom(operation, own, places) : state_.storeTo(operation, own, places);
  }
  const LaneMask logged = lanes & ~own;
  if (logged == 0) return;

  uint64_t* words = log(operation, logged, bad);
  const uint32_t bytes = site.bytes;
  const uint32_t columns = site.columns;
  LanePlaces values;
  for (const uint32_t lane : Lanes{logged}) {
    words[kAddressColumn] = addresses[lane];
    values[lane] = reinterpret_cast<uint8_t*>(&words[kValueColumn]);
    if (kind == AccessKind::Atomic) applyAtomic(operation, lane, hasLane(bad, lane) ? nullptr : places[lane], words);
    words += columns;
  }
  if (kind == AccessKind::Read) {
    for (const uint32_t lane : Lanes{logged & ~bad}) copyBytes(values[lane], places[lane], bytes);
    state_.loadFrom(operation, logged, values);
  } else if (kind == AccessKind::Write) {
    state_.storeTo(operation, logged, values);
    for (const uint32_t lane : Lanes{logged & ~bad}) copyBytes(places[lane], values[lane], bytes);
  }
}

}  // namespace warpwalk::cpu
