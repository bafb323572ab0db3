#include "cpu/warp_state.hpp"

#include <emmintrin.h>

#include <algorithm>

#include "base/error.hpp"

namespace warpwalk::cpu {
namespace {

/// Calls `visit.operator()<T>()` with the integer that moves as this type does, so that the lanes' loop need not ask.
template <class Visit>
void withTypeOf(PtxType type, Visit visit) {
  switch (type.bytes) {
    case 1: return type.isSigned() ? visit.template operator()<int8_t>() : visit.template operator()<uint8_t>();
    case 2: return type.isSigned() ? visit.template operator()<int16_t>() : visit.template operator()<uint16_t>();
    case 4: return type.isSigned() ? visit.template operator()<int32_t>() : visit.template operator()<uint32_t>();
    default: return visit.template operator()<uint64_t>();
  }
}

}  // namespace

LaneWords expand(LaneMask lanes) {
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
    if (builtin >= Builtin::BlockDimX && builtin <= Builtin::GridDimZ) {
      rows_[row].low.fill(launch_.builtinOf(builtin, {block, 0}));
      continue;
    }
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      rows_[row].low[lane] = launch_.builtinOf(builtin, {block, warp * kWarpSize + lane});
    }
  }
}

LaneMask WarpState::lanesWhere(uint32_t predicateRow) const {
  const auto* quads = reinterpret_cast<const __m128i*>(rows_[predicateRow].low.data());
  LaneMask lanes = 0;
  for (uint32_t quad = 0; quad < kWarpSize / 4; ++quad) {
    lanes |= static_cast<LaneMask>(_mm_movemask_ps(_mm_castsi128_ps(_mm_slli_epi32(quads[quad], 31)))) << (4 * quad);
  }
  return lanes;
}

void WarpState::loadFrom(const Operation& load, LaneMask lanes, const LanePlaces& from) {
  withTypeOf(load.type, [&]<class T>() {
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

void WarpState::storeTo(const Operation& store, LaneMask lanes, const LanePlaces& to) const {
  withTypeOf(store.type, [&]<class T>() {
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
  LanePlaces places;
  places[lane] = static_cast<uint8_t*>(const_cast<void*>(from));
  loadFrom(load, laneBit(lane), places);
}

void WarpState::storeTo(const Operation& store, uint32_t lane, void* to) const {
  LanePlaces places;
  places[lane] = static_cast<uint8_t*>(to);
  storeTo(store, laneBit(lane), places);
}

void WarpState::accessOwnMemory(const Operation& operation, LaneMask lanes) {
  const bool parameter = operation.op == Op::LoadParameter;
  const uint64_t size = parameter ? launch_.arguments.size() : launch_.program.localBytes;
  const uint64_t bytes =
      operation.type.bytes * (operation.op == Op::StoreFrame ? operation.inputCount - 1U : operation.resultCount);
  uint8_t* storage = parameter ? const_cast<uint8_t*>(launch_.arguments.data()) : local_.data();
  const uint64_t stride = parameter ? 0 : size;
  LanePlaces places;
  for (const uint32_t lane : Lanes{lanes}) {
    const uint64_t offset = parameter ? operation.offset : addressOf(operation, lane);
    // Only a program from a damaged recording can fail this.
    if (offset > size || bytes > size - offset) fail("the program reaches outside a thread's own memory");
    places[lane] = storage + lane * stride + offset;
  }
  operation.op == Op::StoreFrame ? storeTo(operation, lanes, places) : loadFrom(operation, lanes, places);
}

}  // namespace warpwalk::cpu
