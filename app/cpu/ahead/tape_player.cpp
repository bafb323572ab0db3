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

}  // namespace

TapePlayer::TapePlayer(const Tape& tape, Machine& machine) : tape_(tape), machine_(machine), rows_(tape.rowCount) {
  std::ranges::copy(tape.constants, rows_.begin() + Tape::kBlockIndexRows);
}

bool TapePlayer::play(uint32_t block, EventSink& sink) {
  block_ = block;
  const Dim3 point = machine_.launch.grid.pointAt(block);
  rows_[0].low.fill(point.x);
  rows_[1].low.fill(point.y);
  rows_[2].low.fill(point.z);
  shared_.assign(machine_.launch.totalSharedBytes(), 0);
  machine_.batch.clear();

#ifdef __x86_64__
  if (hostHasAvx2()) return playStepsWithAvx2(sink);
#endif
  return playSteps(sink);
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] bool TapePlayer::playStepsWithAvx2(EventSink& sink) {
  return playSteps(sink);
}
#endif

bool TapePlayer::playSteps(EventSink& sink) {
  EventLog& batch = machine_.batch;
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
        if (batch.byteSize() >= kPlayedBatchBytes) {
          sink.consume(batch);
          batch.clear();
        }
        if (!accessBuffer(step)) return false;
        break;

      case Tape::Action::TakeLoaded: takeLoaded(step); break;

      case Tape::Action::Synchronise:
        batch.addCopy(tape_.synchronisations, tape_.synchronisations.events[step.detail]);
        batch.events.back().block = block_;
        break;
    }
  }

  sink.consume(batch);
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
  const size_t columns = site.columns;
  uint64_t* const words = machine_.batch.add({operation->site, block_, warp, static_cast<uint16_t>(columns), lanes});
  const uint8_t* const buffer = machine_.memory[arrayIndexOf(base)].bytes.data();
  const bool loads = operation->op == Op::Load;
  if (loads) latestLoad_ = operation;

  // Should a block read back a write that the recorded one did not, its load is found to be wrong when it is committed.
  PrivateMemory& memory = *machine_.privateMemory;
  const bool isPrivate = tape_.readsOwnWrites && (!loads || memory.mayHoldBufferOf(base));

  // Most accesses move one word for each lane.
  if (operation->op != Op::Atomic && operation->type.bytes == 4 && site.bytes == 4 && !isPrivate) {
    LaneWords values;
    if (loads) {
      forEachActiveLane(lanes, [&](uint32_t lane, size_t) { std::memcpy(&values[lane], buffer + offsets[lane], 4); });
    } else {
      values = rows_[step.inputs[1]].low;
    }
    forEachActiveLane(lanes, [&](uint32_t lane, size_t index) {
      words[2 * index + kAddressColumn] = base + offsets[lane];
      words[2 * index + kValueColumn] = values[lane];
    });
    return true;
  }

  uint64_t* own = words;
  for (const uint32_t lane : Lanes{lanes}) {
    own[kAddressColumn] = base + offsets[lane];
    auto* const logged = reinterpret_cast<uint8_t*>(&own[kValueColumn]);
    if (operation->op == Op::Atomic) {
      // The old and the new value are filled in when the block is committed.
      own[kAtomicOperandColumn] = lowBytes(read(step.inputs[1], lane), operation->type.bytes);
    } else if (loads) {
      copyBytes(logged, isPrivate ? memory.cellAt(own[kAddressColumn], false) : buffer + offsets[lane], site.bytes);
    } else {
      for (uint32_t i = 1; i < operation->inputCount; ++i) {
        const uint64_t bits = read(step.inputs[i], lane);
        copyBytes(logged + (i - 1) * operation->type.bytes, &bits, operation->type.bytes);
      }
      if (isPrivate) copyBytes(memory.cellAt(own[kAddressColumn], true), logged, site.bytes);
    }
    own += columns;
  }
  return true;
}

void TapePlayer::takeLoaded(const Tape::Step& step) {
  const Event& event = machine_.batch.events.back();
  const uint64_t* const words = machine_.batch.wordsOf(event) + kValueColumn;
  const PtxType type = latestLoad_->type;
  if (type.bytes == 4 && latestLoad_->resultCount == 1) {
    Row& row = rows_[step.result];
    const uint32_t signs = type.isSigned() ? ~0U : 0U;
    forEachActiveLane(event.lanes, [&](uint32_t lane, size_t index) {
      const auto word = static_cast<uint32_t>(words[2 * index]);
      row.low[lane] = word;
      row.high[lane] = static_cast<uint32_t>(static_cast<int32_t>(word) >> 31) & signs;
    });
    return;
  }

  const auto* from = reinterpret_cast<const uint8_t*>(words) + size_t{step.detail} * type.bytes;
  for (const uint32_t lane : Lanes{event.lanes}) {
    load(step.result, lane, from, type);
    from += event.columns * sizeof(uint64_t);
  }
}

}  // namespace warpwalk::cpu
