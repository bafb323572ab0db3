#include "cpu/ahead/tape_player.hpp"

#include "cpu/ahead/private_memory.hpp"
#include "cpu/atomics.hpp"
#include "cpu/decode/lanewise.hpp"

namespace warpwalk::cpu {
namespace {

/// Events are passed on in batches of this size, which stay in the processor's first cache.
constexpr size_t kPlayedBatchBytes = size_t{8} << 10;

/// Calls `visit(lane, index)` for each lane, with its index among the lanes. For a whole warp, it can be vectorised.
template <class Visit>
void forEachActiveLane(LaneMask lanes, Visit visit) {
  if (lanes == kAllLanes) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) visit(lane, size_t{lane});
    return;
  }
  size_t index = 0;
  for (const uint32_t lane : Lanes{lanes}) visit(lane, index++);
}

LaneLinks linksOf(const LaneWords& offsets, LaneMask lanes, uint32_t bytes) {
  // Most warps take consecutive elements, which is the quicker to see.
  uint32_t misfits = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) misfits |= offsets[lane] ^ (offsets[0] + lane * bytes);
  const LaneMask linkable = linkableLanes(lanes);
  if (misfits == 0) return {.follows = linkable};

  LaneLinks links;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const uint32_t step = offsets[lane] - offsets[(lane - 1) % kWarpSize];
    links.follows |= LaneMask{step == bytes} << lane;
    links.repeats |= LaneMask{step == 0} << lane;
  }
  return {links.follows & linkable, links.repeats & linkable};
}

}  // namespace

TapePlayer::TapePlayer(const Tape& tape, Machine& machine)
    : tape_(tape), machine_(machine), rows_(tape.rowCount), latestOffsets_(machine.launch.program.sites.size()) {
  std::ranges::copy(tape.constants, rows_.begin() + Tape::kBlockIndexRows);
}

bool TapePlayer::play(uint32_t block, RangeSink& sink) {
  block_ = block;
  const Dim3 point = machine_.launch.grid.pointAt(block);
  rows_[0].low.fill(point.x);
  rows_[1].low.fill(point.y);
  rows_[2].low.fill(point.z);
  shared_.assign(machine_.launch.totalSharedBytes(), 0);
  batch_.clear();

#ifdef __x86_64__
  if (hostHasAvx2()) return playStepsWithAvx2(sink);
#endif
  return playSteps(sink);
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] bool TapePlayer::playStepsWithAvx2(RangeSink& sink) {
  return playSteps(sink);
}
#endif

bool TapePlayer::playSteps(RangeSink& sink) {
  Operation operation;
  for (const Tape::Step& step : tape_.steps) {
    switch (step.action) {
      case Tape::Action::Compute:
        operation.results[0] = step.result;
        operation.inputs = step.inputs;
        operation.rounding = step.rounding;
        step.handler(operation, rows_.data(), tape_.masks[step.mask].words);
        break;

      case Tape::Action::Guard:
        if (!passesGuard(step)) return false;
        break;

      case Tape::Action::Shuffle: shuffle(step); break;
      case Tape::Action::LoadShared: loadShared(step); break;
      case Tape::Action::StoreShared: storeShared(step); break;
      case Tape::Action::UpdateShared: updateShared(step); break;

      case Tape::Action::AccessBuffer:
        if (batch_.byteSize() >= kPlayedBatchBytes) {
          sink.consumeRanges(batch_);
          batch_.clear();
        }
        if (!accessBuffer(step)) return false;
        break;

      case Tape::Action::TakeLoaded: takeLoaded(step); break;

      case Tape::Action::Synchronise:
        batch_.packed.addCopy(tape_.synchronisations, tape_.synchronisations.events[step.detail]);
        batch_.packed.events.back().block = block_;
        break;
    }
  }

  sink.consumeRanges(batch_);
  return true;
}

bool TapePlayer::passesGuard(const Tape::Step& step) const {
  const Row& actual = rows_[step.inputs[0]];
  const Row& expected = rows_[step.inputs[1]];
  const LaneWords& active = tape_.masks[step.mask].words;
  uint32_t low = 0;
  uint32_t high = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    low |= (actual.low[lane] ^ expected.low[lane]) & active[lane];
    high |= (actual.high[lane] ^ expected.high[lane]) & active[lane];
  }
  return (uint64_t{high} << 32 | low) << (64 - step.detail) == 0;
}

void TapePlayer::shuffle(const Tape::Step& step) {
  const LaneWords values = rows_[step.inputs[0]].low;
  const LaneWords& sources = rows_[step.inputs[1]].low;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) rows_[step.result].low[lane] = values[sources[lane]];
}

void TapePlayer::load(uint32_t row, uint32_t lane, const uint8_t* from, PtxType type) {
  uint64_t bits = 0;
  copyBytes(&bits, from, type.bytes);
  if (type.isSigned()) bits = signExtend(bits, type.bytes);
  rows_[row].low[lane] = static_cast<uint32_t>(bits);
  rows_[row].high[lane] = static_cast<uint32_t>(bits >> 32);
}

void TapePlayer::loadShared(const Tape::Step& step) {
  constexpr uint32_t kGroup = Tape::SharedAccess::kGroupLanes;
  const Tape::SharedAccess& access = tape_.sharedAccesses[step.detail];
  const uint8_t* const shared = shared_.data();
  uint32_t* const words = rows_[step.result].low.data();
  switch (access.shape) {
    case Tape::SharedAccess::Shape::Consecutive:
      for (uint32_t lane = 0; lane < kWarpSize; lane += kGroup) {
        std::memcpy(words + lane, shared + access.offsets[lane], kGroup * sizeof(uint32_t));
      }
      break;

    case Tape::SharedAccess::Shape::Broadcast:
      for (uint32_t lane = 0; lane < kWarpSize; lane += kGroup) {
        std::fill_n(words + lane, kGroup,
                    static_cast<uint32_t>(loadBits(shared + access.offsets[lane], sizeof(uint32_t))));
      }
      break;

    case Tape::SharedAccess::Shape::Scattered: {
      const PtxType type = access.operation->type;
      for (const uint32_t lane : Lanes{tape_.masks[step.mask].lanes}) {
        load(step.result, lane, shared + access.offsets[lane], type);
      }
    }
  }
}

void TapePlayer::storeShared(const Tape::Step& step) {
  const Tape::SharedAccess& access = tape_.sharedAccesses[step.detail];
  const Row& values = rows_[step.inputs[0]];
  uint8_t* const shared = shared_.data();
  const uint32_t bytes = access.operation->type.bytes;
  if (access.shape == Tape::SharedAccess::Shape::Consecutive) {
    constexpr uint32_t kGroup = Tape::SharedAccess::kGroupLanes;
    for (uint32_t lane = 0; lane < kWarpSize; lane += kGroup) {
      std::memcpy(shared + access.offsets[lane], &values.low[lane], kGroup * sizeof(uint32_t));
    }
    return;
  }

  for (const uint32_t lane : Lanes{tape_.masks[step.mask].lanes}) {
    const uint64_t bits = uint64_t{values.high[lane]} << 32 | values.low[lane];
    copyBytes(shared + access.offsets[lane], &bits, bytes);
  }
}

void TapePlayer::updateShared(const Tape::Step& step) {
  const Tape::SharedAccess& access = tape_.sharedAccesses[step.detail];
  const uint32_t bytes = std::min<uint32_t>(access.operation->type.bytes, sizeof(uint64_t));
  for (const uint32_t lane : Lanes{tape_.masks[step.mask].lanes}) {
    uint8_t* cell = &shared_[access.offsets[lane]];
    const uint64_t operand = lowBytes(read(step.inputs[0], lane), bytes);
    const uint64_t updated =
        applyAtomicOperation(*access.operation, loadBits(cell, bytes), operand, operand, Space::Shared);
    copyBytes(cell, &updated, bytes);
  }
}

bool TapePlayer::findOffsets(const Tape::Step& step, LaneWords& offsets) const {
  const Tape::BufferAccess& access = tape_.bufferAccesses[step.detail];
  const Site& site = machine_.launch.program.sites[access.operation->site];
  const Tape::Mask& mask = tape_.masks[step.mask];
  const Placement& placement = machine_.map.placements()[rangeOf(access.base)];
  const uint32_t leader = firstLane(mask.lanes);
  const uint64_t pointer = read(step.inputs[0], leader);
  const uint64_t address = machine_.map.resolve(pointer + access.operation->offset);
  if (rangeOf(address) != rangeOf(access.base) || placement.size > UINT32_MAX) return false;
  if (!isAllowed(address, site.bytes, site.accessKind(), placement)) return false;

  // Subtract the buffer's start from each pointer, in two words with a borrow, so that 32-bit vectors can do it.
  const uint64_t start = pointer - offsetOf(address);
  const auto startLow = static_cast<uint32_t>(start);
  const auto startHigh = static_cast<uint32_t>(start >> 32);
  const auto lastOffset = static_cast<uint32_t>(placement.size - site.bytes);
  const uint32_t alignmentBits = site.bytes - 1;
  const Row& pointers = rows_[step.inputs[0]];
  uint32_t anyMisfit = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = pointers.low[lane] - startLow;
    const uint32_t highWord = pointers.high[lane] - startHigh - (pointers.low[lane] < startLow ? 1 : 0);
    const uint32_t outside = offsets[lane] > lastOffset ? 1 : 0;
    anyMisfit |= (highWord | outside | (offsets[lane] & alignmentBits)) & mask.words[lane];
  }
  return anyMisfit == 0;
}

bool TapePlayer::accessBuffer(const Tape::Step& step) {
  LaneWords offsets;
  if (!findOffsets(step, offsets)) return false;

  const auto [operation, base, warp] = tape_.bufferAccesses[step.detail];
  const Site& site = machine_.launch.program.sites[operation->site];
  const LaneMask lanes = tape_.masks[step.mask].lanes;
  const LaneLinks links = linksOf(offsets, lanes, site.bytes);
  uint64_t* words =
      batch_.addAccess({operation->site, block_, warp, static_cast<uint16_t>(site.columns), lanes}, site.bytes, links);
  for (const uint32_t lane : Lanes{links.unlinkedOf(lanes)}) *words++ = base + offsets[lane];

  auto* const values = reinterpret_cast<uint8_t*>(words);
  const bool loads = operation->op == Op::Load;
  if (loads) {
    latestLoad_ = operation;
    loadedValues_ = values;
  }

  // Should a block read back a write that the recorded one did not, its load is found to be wrong when it is committed.
  const bool isPrivate = tape_.readsOwnWrites && (!loads || machine_.privateMemory->mayHoldBufferOf(base));
  if (operation->op != Op::Atomic && operation->type.bytes == 4 && site.bytes == 4 && !isPrivate) {
    moveWords(step, offsets, links, values);
  } else {
    moveValues(step, offsets, isPrivate, values);
  }
  return true;
}

void TapePlayer::prefetchLaterLoad(const Operation& load, const Bytes& buffer, uint32_t offset) {
  // A loop over a grid or a column jumps from page to page, which the processor does not foresee.
  constexpr uint32_t kPassesAhead = 4;
  constexpr uint32_t kCacheLineBytes = 64;
  const uint32_t later = offset + kPassesAhead * (offset - std::exchange(latestOffsets_[load.site], offset));
  if (size_t{later} + sizeof(LaneWords) >= buffer.size()) return;
  for (size_t byte = 0; byte <= sizeof(LaneWords); byte += kCacheLineBytes) __builtin_prefetch(&buffer[later + byte]);
}

void TapePlayer::moveWords(const Tape::Step& step, const LaneWords& offsets, LaneLinks links, uint8_t* values) {
  const Tape::BufferAccess& access = tape_.bufferAccesses[step.detail];
  const LaneMask lanes = tape_.masks[step.mask].lanes;
  const uint8_t* const buffer = machine_.memory[arrayIndexOf(access.base)].bytes.data();
  if (access.operation->op == Op::Store) {
    const LaneWords stored = rows_[step.inputs[1]].low;
    forEachActiveLane(lanes, [&](uint32_t lane, size_t index) { std::memcpy(values + 4 * index, &stored[lane], 4); });
  } else if (links.follows == linkableLanes(kAllLanes)) {
    prefetchLaterLoad(*access.operation, machine_.memory[arrayIndexOf(access.base)].bytes, offsets[0]);

    // One memcpy of all would become a string instruction, which is slow to start.
    constexpr size_t kVectorBytes = 32;
    for (size_t byte = 0; byte < sizeof(LaneWords); byte += kVectorBytes) {
      std::memcpy(values + byte, buffer + offsets[0] + byte, kVectorBytes);
    }
  } else {
    forEachActiveLane(lanes,
                      [&](uint32_t lane, size_t index) { std::memcpy(values + 4 * index, buffer + offsets[lane], 4); });
  }
}

void TapePlayer::moveValues(const Tape::Step& step, const LaneWords& offsets, bool isPrivate, uint8_t* values) {
  const auto [operation, base, warp] = tape_.bufferAccesses[step.detail];
  const Site& site = machine_.launch.program.sites[operation->site];
  const uint8_t* const buffer = machine_.memory[arrayIndexOf(base)].bytes.data();
  PrivateMemory& memory = *machine_.privateMemory;
  for (const uint32_t lane : Lanes{tape_.masks[step.mask].lanes}) {
    const uint64_t address = base + offsets[lane];
    if (operation->op == Op::Atomic) {
      // The old and the new value are filled in when the block is committed.
      const uint64_t operand = lowBytes(read(step.inputs[1], lane), operation->type.bytes);
      std::memcpy(values + (kAtomicOperandColumn - kValueColumn) * sizeof(operand), &operand, sizeof(operand));
    } else if (operation->op == Op::Load) {
      copyBytes(values, isPrivate ? memory.cellAt(address, false) : buffer + offsets[lane], site.bytes);
    } else {
      for (uint32_t i = 1; i < operation->inputCount; ++i) {
        const uint64_t bits = read(step.inputs[i], lane);
        copyBytes(values + size_t{i - 1} * operation->type.bytes, &bits, operation->type.bytes);
      }
      if (isPrivate) copyBytes(memory.cellAt(address, true), values, site.bytes);
    }
    values += packedValueBytes(site.columns, site.bytes);
  }
}

void TapePlayer::takeLoaded(const Tape::Step& step) {
  const LaneMask lanes = batch_.events().back().lanes;
  const PtxType type = latestLoad_->type;
  const uint8_t* from = loadedValues_;
  if (type.bytes == 4 && latestLoad_->resultCount == 1) {
    LaneWords words{};
    forEachActiveLane(lanes, [&](uint32_t lane, size_t index) { std::memcpy(&words[lane], from + 4 * index, 4); });

    Row& row = rows_[step.result];
    const uint32_t signs = type.isSigned() ? ~0U : 0U;
    row.low = words;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      row.high[lane] = static_cast<uint32_t>(static_cast<int32_t>(words[lane]) >> 31) & signs;
    }
    return;
  }

  from += size_t{step.detail} * type.bytes;
  for (const uint32_t lane : Lanes{lanes}) {
    load(step.result, lane, from, type);
    from += machine_.launch.program.sites[latestLoad_->site].bytes;
  }
}

}  // namespace warpwalk::cpu
