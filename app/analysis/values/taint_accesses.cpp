// How taints pass through memory, and the accesses that are sinks.
#include "analysis/values/block_taints.hpp"

namespace warpwalk::analysis {
namespace {

uint32_t valueCountOf(const cpu::Operation& access) {
  return access.resultCount != 0 ? access.resultCount : access.inputCount - 1U;
}

/// Whether a store is one of several that copy a struct, or moves several of its members at once.
bool storesSeveralMembers(const Program& program, uint32_t site, const Array& array, uint64_t address) {
  uint32_t cells = 0;
  array.forEachCellIn(offsetOf(address), program.sites[site].bytes, [&](uint64_t) { ++cells; });
  const auto isAlike = [&](uint32_t other) {
    return other < program.sites.size() && program.sites[other].kind == SiteKind::Store &&
           program.sites[other].line == program.sites[site].line;
  };
  return cells != 1 || isAlike(site - 1) || isAlike(site + 1);
}

}  // namespace

void BlockTaints::checkAddress(const Step& step, const TaintRule& rule) {
  const uint32_t row = rule.inputs[0];
  for (const uint32_t lane : Lanes{warp_->taintedLanes[row] & step.lanes}) {
    // An overflow that was not widened as an int may have wrapped round to the right unsigned index.
    const Taint taint = taintOf(row, lane);
    const bool invalid = step.logged && hasLane(event_->flagged, lane);
    if (taint.undefinedBits == 0 && !invalid) continue;

    reach(taint.origins, Sink::Address, step.operation->instruction, lane);
    if (!invalid) continue;
    origins_.forEachIn(taint.origins, [&](Origin& origin) {
      origin.badAccesses[event_->site].add(*event_, lane, log_->wordsOf(*event_, lane)[kAddressColumn]);
    });
  }
}

void BlockTaints::load(const Step& step, uint32_t lane, const TaintMemory* memory, uint64_t offset, Taint unset) {
  const cpu::Operation& operation = *step.operation;
  const uint32_t bytes = operation.type.bytes;
  for (uint32_t i = 0; i < operation.resultCount; ++i) {
    Taint taint = memory != nullptr ? memory->load(offset + i * bytes, bytes) : Taint{};
    for (uint32_t byte = 0; byte < bytes; ++byte) {
      if ((unset.undefinedBits >> (i * bytes + byte) & 1) == 0) continue;
      taint.undefinedBits |= uint64_t{0xff} << (8 * byte);
      taint.origins |= unset.origins;
    }

    if (operation.type.isSigned()) {
      taint.undefinedBits = static_cast<uint64_t>(signExtend(taint.undefinedBits, bytes)) &
                            undefinedResult(operation.instruction, i, 0).undefinedBits;
    }
    setTaint(operation.results[i], lane, taint);

    // The compiler widens an int as it loads it.
    const bool widens =
        operation.type.isSigned() && bytes == 4 && !program_.instructions[operation.instruction].library;
    if (widens) reach(taint.origins & origins_.overflows(), Sink::Widening, operation.instruction, lane);
  }
}

void BlockTaints::store(const Step& step, uint32_t lane, TaintMemory& memory, uint64_t offset) {
  const cpu::Operation& operation = *step.operation;
  const uint32_t bytes = operation.type.bytes;
  for (uint32_t i = 1; i < operation.inputCount; ++i) {
    memory.store(offset + (i - 1) * bytes, bytes, taintOf(operation.inputs[i], lane));
  }
}

Taint BlockTaints::findUnsetLocal(const Step& step, uint32_t lane, uint32_t offset, uint32_t bytes) {
  const uint8_t* written = &warp_->localWritten[size_t{lane} * program_.localBytes];
  if (std::memchr(written + offset, 0, bytes) == nullptr) return {};

  for (uint32_t index = 0; index < program_.localArrays.size(); ++index) {
    const Array& array = program_.localArrays[index];
    const uint64_t inside = offset - array.offset;
    if (array.hidden || inside >= array.bytes) continue;

    const auto inArray = static_cast<uint32_t>(std::min<uint64_t>(bytes, array.bytes - inside));
    const UnsetBytes unset = unsetBytesOf(array, inside, inArray, [&](uint64_t first, uint64_t count) {
      return std::ranges::any_of(std::span(written + array.offset + first, count), std::identity());
    });
    if (unset.mask == 0) break;
    const uint32_t instruction = step.operation->instruction;
    const Origin::Key key{Origin::Kind::Local, program_.instructions[instruction].line, rangeOf(Space::Local, index),
                          unset.part};
    const uint64_t address = baseOf(Space::Local, index) + inside + std::countr_zero(unset.mask);
    return {unset.mask, addOrigin(key, lane, {instruction, address})};
  }
  return {};
}

void BlockTaints::accessOwn(const Step& step, TaintRule& rule, const cpu::WarpState& state) {
  const cpu::Operation& operation = *step.operation;
  checkAddress(step, rule);
  const bool inFrame = operation.site == kNone;
  const uint32_t bytes = operation.type.bytes * valueCountOf(operation);
  const LaneMask tainted = taintedAmong(rule.inputs, step.lanes);
  clearResults(rule, step.lanes);

  for (const uint32_t lane : Lanes{step.lanes}) {
    const uint64_t address = state.addressOf(operation, lane);
    if (!inFrame) rule.loadedAddress = address;
    if (!inFrame && spaceOf(address) != Space::Local) continue;
    const uint64_t offset = inFrame ? address : map_.placements()[rangeOf(address)].offset + offsetOf(address);
    const uint64_t place = uint64_t{lane} * program_.localBytes + offset;
    if (offset + bytes > program_.localBytes) continue;

    if (operation.resultCount == 0) {
      std::memset(&warp_->localWritten[place], 1, bytes);
      if (hasLane(tainted, lane) || !warp_->local.isClean()) store(step, lane, warp_->local, place);
      continue;
    }
    const Taint unset = findUnsetLocal(step, lane, static_cast<uint32_t>(offset), bytes);
    if (unset.origins != 0 || !warp_->local.isClean()) load(step, lane, &warp_->local, place, unset);
  }
}

void BlockTaints::checkOutput(const Step& step, uint32_t lane, uint64_t address) {
  const cpu::Operation& operation = *step.operation;
  const uint64_t allBits = lowBytes(UINT64_MAX, operation.type.bytes);
  OriginSet origins = 0;
  bool partlyDefined = false;
  for (uint32_t i = 1; i < operation.inputCount; ++i) {
    const Taint taint = taintOf(operation.inputs[i], lane);
    if ((taint.undefinedBits & allBits) != 0) origins |= taint.origins;
    partlyDefined = partlyDefined || (taint.undefinedBits & allBits) != allBits;
  }
  if (origins == 0) return;

  // A struct or a vector may be copied while only some of it has a value, and a bit-field is set by rewriting its word.
  if (operation.op == Op::Store) {
    const Array& array = *map_.arrayAt(address);
    if (partlyDefined && std::ranges::any_of(array.element.fields, &Field::isBitField)) return;
    const bool copiesMore =
        partlyDefined || (!array.element.isScalar() && storesSeveralMembers(program_, operation.site, array, address));
    if (copiesMore && (origins & kComputed) == 0) origins &= ~origins_.parts();
  }
  reach(origins, Sink::Output, operation.instruction, lane);
}

void BlockTaints::accessLogged(const Step& step, TaintRule& rule) {
  const cpu::Operation& operation = *step.operation;
  rule.loadedAddress = log_->wordsOf(*event_)[kAddressColumn];
  const LaneMask tainted = taintedAmong(rule.inputs, step.lanes);
  if (tainted == 0 && event_->flagged == 0 && unsetLoads_.empty() && shared_.isClean()) {
    return clearResults(rule, step.lanes);
  }

  checkAddress(step, rule);
  auto nextUnset = unsetLoads_.begin();
  log_->forEachLane(*event_, [&](uint32_t lane, const uint64_t* words) {
    if (hasLane(event_->flagged, lane)) return load(step, lane, nullptr, 0, {UINT64_MAX, kSkippedLoad});

    const uint64_t address = words[kAddressColumn];
    const bool inShared = spaceOf(address) == Space::Shared;
    const uint64_t offset = map_.placements()[rangeOf(address)].offset + offsetOf(address);
    if (operation.op != Op::Load && !inShared && hasLane(tainted, lane)) checkOutput(step, lane, address);
    if (operation.op == Op::Store) return inShared ? store(step, lane, shared_, offset) : void();

    Taint unset;
    if (nextUnset != unsetLoads_.end() && nextUnset->lane == lane) {
      unset = {nextUnset->bytes, nextUnset->origin->bit};
      ++nextUnset;
    }
    const OriginSet operands = undefinedOriginsIn(std::span(rule.inputs).subspan(1), lane);
    load(step, lane, inShared ? &shared_ : nullptr, offset, unset);
    if (operation.op != Op::Atomic || !inShared) return;

    // Only an exchange makes a cell independent of what it held.
    const bool exchanges = operation.atomic == cpu::AtomicKind::Exchange;
    const OriginSet origins = operands | (exchanges ? 0 : undefinedOriginsIn(rule.results, lane));
    shared_.store(offset, operation.type.bytes, origins != 0 ? Taint{UINT64_MAX, origins | kComputed} : Taint{});
  });
}

}  // namespace warpwalk::analysis
