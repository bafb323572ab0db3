#include "cpu/warp_state.hpp"

#include <emmintrin.h>

#include <algorithm>

#include "trace/error.hpp"

namespace warpwalk::cpu {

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

void WarpState::accessOwnMemory(const Operation& operation, LaneMask lanes) {
  const bool parameter = operation.op == Op::LoadParameter;
  const uint64_t size = parameter ? launch_.arguments.size() : launch_.program.localBytes;
  const uint64_t bytes =
      operation.type.bytes * (operation.op == Op::StoreFrame ? operation.inputCount - 1U : operation.resultCount);
  for (const uint32_t lane : Lanes{lanes}) {
    const uint64_t offset = parameter ? operation.offset : addressOf(operation, lane);
    // Only a program from a damaged recording can fail this.
    if (offset > size || bytes > size - offset) fail("the program reaches outside a thread's own memory");
    if (operation.op == Op::StoreFrame) {
      storeTo(operation, lane, localMemory(lane) + offset);
    } else {
      loadFrom(operation, lane, (parameter ? launch_.arguments.data() : localMemory(lane)) + offset);
    }
  }
}

}  // namespace warpwalk::cpu
