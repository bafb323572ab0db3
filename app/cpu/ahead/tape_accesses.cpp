// How a TapeRecorder records loads, stores and atomics.

#include "cpu/ahead/tape_recorder.hpp"
#include "cpu/decode/lanewise.hpp"

namespace warpwalk::cpu {
namespace {

constexpr uint32_t kWordBytes = sizeof(uint32_t);
constexpr uint32_t kAddressBits = 64;

/// How many values each lane of an access moves, as the four of a `float4`.
uint32_t valueCountOf(const Operation& access) {
  const bool stores = access.op == Op::Store || access.op == Op::StoreFrame;
  return stores ? access.inputCount - 1U : access.resultCount;
}

Tape::SharedAccess::Shape shapeOf(const LaneWords& offsets) {
  const auto hasStride = [&](uint32_t stride) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (lane % Tape::SharedAccess::kGroupLanes != 0 && offsets[lane] != offsets[lane - 1] + stride) return false;
    }
    return true;
  };
  if (hasStride(kWordBytes)) return Tape::SharedAccess::Shape::Consecutive;
  return hasStride(0) ? Tape::SharedAccess::Shape::Broadcast : Tape::SharedAccess::Shape::Scattered;
}

}  // namespace

void TapeRecorder::recordAccess(const Moment& now) {
  const Operation& operation = now.operation;
  const bool isInFrame = operation.op == Op::LoadFrame || operation.op == Op::StoreFrame;
  const auto addressOf = [&](uint32_t lane) { return map_.resolve(now.state.addressOf(operation, lane)); };
  const uint64_t first = addressOf(firstLane(now.lanes));
  const Space space = isInFrame ? Space::Local : spaceOf(first);
  const bool isToBuffer = space == Space::Global || space == Space::Constant;

  // Find each lane's place in the storage of that space.
  LaneWords offsets{};
  for (const uint32_t lane : Lanes{now.lanes}) {
    if (isInFrame) {
      offsets[lane] = static_cast<uint32_t>(now.state.addressOf(operation, lane));
      continue;
    }
    const uint64_t address = addressOf(lane);
    if (spaceOf(address) != space || (isToBuffer && rangeOf(address) != rangeOf(first))) hasFailed_ = true;
    offsets[lane] = static_cast<uint32_t>(map_.placements()[rangeOf(address)].offset + offsetOf(address));
  }
  if (operation.op == Op::Atomic && operation.polls) hasFailed_ = true;
  if (hasFailed_) return;

  if (isToBuffer) return recordBufferAccess(now, first - offsetOf(first));
  guard(now, operation.inputs[0], kAddressBits);
  if (space == Space::Shared) return recordSharedAccess(now, offsets);
  if (space == Space::Local) return recordLocalAccess(now, offsets);
  for (const uint32_t row : code_.resultsOf(operation)) write(now, row, kNone);
}

void TapeRecorder::recordBufferAccess(const Moment& now, uint64_t base) {
  const Operation& operation = now.operation;
  Tape::Step step{.action = Tape::Action::AccessBuffer,
                  .detail = builder_.addBufferAccess({&operation, base, now.warp})};
  for (uint32_t i = 0; i < operation.inputCount; ++i) step.inputs[i] = read(now, operation.inputs[i]);
  builder_.add(step, now.lanes);

  // Nothing reads the result of an atomic that is on a tape.
  for (uint32_t i = 0; i < operation.resultCount; ++i) {
    const bool loads = operation.op == Op::Load;
    write(now, operation.results[i],
          loads ? builder_.addWithResult({.action = Tape::Action::TakeLoaded, .detail = i}, now.lanes) : kNone);
  }
}

void TapeRecorder::recordSharedAccess(const Moment& now, const LaneWords& offsets) {
  const Operation& operation = now.operation;
  for (uint32_t i = 0; i < valueCountOf(operation); ++i) {
    Tape::SharedAccess access{.operation = &operation};
    access.offsets.fill(kNone);
    for (const uint32_t lane : Lanes{now.lanes}) access.offsets[lane] = offsets[lane] + i * operation.type.bytes;

    const bool isOneWord =
        operation.type.bytes == kWordBytes && (operation.op != Op::Load || !isWideResult(operation, i));
    if (isOneWord && now.lanes == kAllLanes) access.shape = shapeOf(access.offsets);

    if (operation.op == Op::Load) {
      const Tape::Step load{.action = Tape::Action::LoadShared, .detail = builder_.addSharedAccess(access)};
      write(now, operation.results[i], builder_.addWithResult(load, now.lanes));
      continue;
    }

    Tape::Step step{.action = operation.op == Op::Store ? Tape::Action::StoreShared : Tape::Action::UpdateShared,
                    .detail = builder_.addSharedAccess(access)};
    step.inputs[0] = read(now, operation.inputs[1 + i]);
    builder_.add(step, now.lanes);
    if (operation.op == Op::Atomic) write(now, operation.results[0], kNone);
  }
}

void TapeRecorder::recordLocalAccess(const Moment& now, const LaneWords& offsets) {
  // Local memory never gets on the tape. Its words are slots, just as registers are.
  const Operation& operation = now.operation;
  const uint32_t bytes = operation.type.bytes;
  for (LaneMask left = now.lanes; left != 0;) {
    const uint32_t offset = offsets[firstLane(left)];
    Moment alike{now.warp, now.state, operation, 0};
    for (const uint32_t lane : Lanes{left}) alike.lanes |= offsets[lane] == offset ? laneBit(lane) : 0;
    left &= ~alike.lanes;

    if (offset % bytes != 0) hasFailed_ = true;
    for (uint32_t i = 0; i < valueCountOf(operation) && !hasFailed_; ++i) {
      if (operation.resultCount != 0) {
        loadLocal(alike, offset + i * bytes, i);
      } else {
        storeLocal(alike, offset + i * bytes, i);
      }
    }
  }
}

void TapeRecorder::loadLocal(const Moment& now, uint32_t offset, uint32_t index) {
  const PtxType type = now.operation.type;
  const uint32_t row = now.operation.results[index];
  const uint32_t word = code_.rowCount + offset / kWordBytes;
  const bool hasTwoWords = type.bytes > kWordBytes;
  if (!varies(now, word) && !(hasTwoWords && varies(now, word + 1))) return write(now, row, kNone);

  if (hasTwoWords) {
    const Handler join = lanewise([](uint32_t low, uint32_t high) { return WordPair{low, high}; });
    return write(now, row, compute(now, join, {read(now, word), read(now, word + 1)}));
  }
  if (type.bytes == kWordBytes && !isWideResult(now.operation, index)) return copy(now, word, row);

  // Shift the value to the top of its word, and then down again, which extends it.
  const Handler extract =
      type.isSigned()
          ? lanewise([](uint32_t bits, uint32_t up, uint32_t down) {
              return int64_t{static_cast<int32_t>(bits << up % 32) >> down % 32};
            })
          : lanewise([](uint32_t bits, uint32_t up, uint32_t down) { return uint64_t{bits << up % 32 >> down % 32}; });
  const uint32_t spareBits = 8 * (kWordBytes - type.bytes);
  write(now, row,
        compute(now, extract, {read(now, word), uniform(spareBits - 8 * (offset % kWordBytes)), uniform(spareBits)}));
}

void TapeRecorder::storeLocal(const Moment& now, uint32_t offset, uint32_t index) {
  const uint32_t bytes = now.operation.type.bytes;
  const uint32_t row = now.operation.inputs[1 + index];
  const uint32_t word = code_.rowCount + offset / kWordBytes;
  if (bytes >= kWordBytes) copy(now, row, word);
  if (bytes > kWordBytes) {
    const Handler highWord = lanewise([](WordPair pair) { return pair.high; });
    write(now, word + 1, varies(now, row) ? compute(now, highWord, {read(now, row)}) : kNone);
  }
  if (bytes >= kWordBytes) return;

  // The values of one vector may share a word, whose constant must then already have the earlier ones.
  if (varies(now, row) || varies(now, word)) {
    const Handler insert = lanewise([](uint32_t old, uint32_t value, uint32_t shift, uint32_t mask) {
      return (old & ~mask) | (value << shift % 32 & mask);
    });
    const uint32_t shift = 8 * (offset % kWordBytes);
    const uint32_t mask = ((1U << 8 * bytes) - 1) << shift;
    write(now, word, compute(now, insert, {read(now, word), read(now, row), uniform(shift), uniform(mask)}));
  }
  for (const uint32_t lane : Lanes{now.lanes}) {
    std::memcpy(now.state.localMemory(lane) + offset, &now.state.rows()[row].low[lane], bytes);
  }
}

}  // namespace warpwalk::cpu
