#include "cpu/warp_state.hpp"

#include <emmintrin.h>

#include <algorithm>

#include "base/error.hpp"

namespace warpwalk::cpu {
namespace {

/// Calls `visit.operator()<T>()`, where T is an integer that is loaded and stored as `type` is. This keeps the test of
/// the type out of the loop over the lanes.
template <class Visit>
void withIntegerType(PtxType type, Visit visit) {
  switch (type.bytes) {
    case 1: return type.isSigned() ? visit.template operator()<int8_t>() : visit.template operator()<uint8_t>();
    case 2: return type.isSigned() ? visit.template operator()<int16_t>() : visit.template operator()<uint16_t>();
    case 4: return type.isSigned() ? visit.template operator()<int32_t>() : visit.template operator()<uint32_t>();
    default: return visit.template operator()<uint64_t>();
  }
}

/// Whether a special register gives an index of the block or a dimension of the launch. All lanes agree on these.
bool describesBlockOrGrid(Builtin builtin) {
  switch (builtin) {
    case Builtin::BlockDimX:
    case Builtin::BlockDimY:
    case Builtin::BlockDimZ:
    case Builtin::BlockX:
    case Builtin::BlockY:
    case Builtin::BlockZ:
    case Builtin::GridDimX:
    case Builtin::GridDimY:
    case Builtin::GridDimZ: return true;
    default: return false;
  }
}

}  // namespace

LaneWords expandMask(LaneMask lanes) {
  static constexpr LaneWords kBits = [] {
    LaneWords bits{};
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) bits[lane] = laneBit(lane);
    return bits;
  }();
  LaneWords words;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) words[lane] = (lanes & kBits[lane]) != 0 ? ~0U : 0U;
  return words;
}

WarpState::WarpState(const Code& code, const Launch& launch)
    : code_(code), launch_(launch), rows_(code.rowCount), local_(size_t{kWarpSize} * launch.program.localBytes) {
  for (const auto& [row, bits] : code.constantRows) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) write(row, lane, bits);
  }
}

void WarpState::reset(uint32_t block, uint32_t warp) {
  for (const uint32_t row : code_.zeroedRows) rows_[row] = {};
  std::ranges::fill(local_, 0);

  for (const auto& [row, builtin] : code_.builtinRows) {
    if (describesBlockOrGrid(builtin)) {
      rows_[row].low.fill(launch_.builtinOf(builtin, {block, 0}));
      continue;
    }
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      rows_[row].low[lane] = launch_.builtinOf(builtin, {block, warp * kWarpSize + lane});
    }
  }
}

LaneMask WarpState::lanesWhere(uint32_t predicateRow) const {
  // A predicate is bit 0 of its word. Shifted into the sign bit, it can be gathered from four lanes at a time.
  const auto* quads = reinterpret_cast<const __m128i*>(rows_[predicateRow].low.data());
  LaneMask lanes = 0;
  for (uint32_t quad = 0; quad < kWarpSize / 4; ++quad) {
    const __m128i inSignBits = _mm_slli_epi32(quads[quad], 31);
    lanes |= static_cast<LaneMask>(_mm_movemask_ps(_mm_castsi128_ps(inSignBits))) << (4 * quad);
  }
  return lanes;
}

void WarpState::loadFrom(const Operation& load, LaneMask lanes, const LanePointers& from) {
  withIntegerType(load.type, [&]<class T>() {
    for (uint32_t i = 0; i < load.resultCount; ++i) {
      Row& row = rows_[load.results[i]];
      for (const uint32_t lane : Lanes{lanes}) {
        T value;
        std::memcpy(&value, from[lane] + i * sizeof(T), sizeof(T));
        const auto bits = static_cast<uint64_t>(+value);
        row.low[lane] = static_cast<uint32_t>(bits);
        row.high[lane] = static_cast<uint32_t>(bits >> 32);
      }
    }
  });
}

void WarpState::storeTo(const Operation& store, LaneMask lanes, const LanePointers& to) const {
  withIntegerType(store.type, [&]<class T>() {
    // The first input is the address, and the others are the values.
    for (uint32_t i = 1; i < store.inputCount; ++i) {
      const Row& row = rows_[store.inputs[i]];
      for (const uint32_t lane : Lanes{lanes}) {
        const auto value = static_cast<T>(uint64_t{row.high[lane]} << 32 | row.low[lane]);
        std::memcpy(to[lane] + (i - 1) * sizeof(T), &value, sizeof(T));
      }
    }
  });
}

void WarpState::loadFrom(const Operation& load, uint32_t lane, const void* from) {
  LanePointers pointers;
  pointers[lane] = static_cast<uint8_t*>(const_cast<void*>(from));
  loadFrom(load, laneBit(lane), pointers);
}

void WarpState::storeTo(const Operation& store, uint32_t lane, void* to) const {
  LanePointers pointers;
  pointers[lane] = static_cast<uint8_t*>(to);
  storeTo(store, laneBit(lane), pointers);
}

void WarpState::accessOwnMemory(const Operation& operation, LaneMask lanes) {
  const bool stores = operation.op == Op::StoreFrame;
  const uint32_t valueCount = stores ? operation.inputCount - 1U : operation.resultCount;
  const uint64_t bytes = uint64_t{operation.type.bytes} * valueCount;

  // All lanes read the same kernel arguments, but each has local memory of its own.
  const bool readsArguments = operation.op == Op::LoadParameter;
  uint8_t* storage = readsArguments ? const_cast<uint8_t*>(launch_.arguments.data()) : local_.data();
  const uint64_t size = readsArguments ? launch_.arguments.size() : launch_.program.localBytes;
  const uint64_t laneStride = readsArguments ? 0 : size;

  LanePointers pointers;
  for (const uint32_t lane : Lanes{lanes}) {
    const uint64_t offset = readsArguments ? operation.offset : addressOf(operation, lane);
    // Only a program from a damaged recording can fail this check.
    if (offset > size || bytes > size - offset) fail("the program reaches outside a thread's own memory");
    pointers[lane] = storage + lane * laneStride + offset;
  }

  if (stores) {
    storeTo(operation, lanes, pointers);
  } else {
    loadFrom(operation, lanes, pointers);
  }
}

}  // namespace warpwalk::cpu
