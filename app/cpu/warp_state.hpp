#pragma once

#include "cpu/code.hpp"
#include "trace/launch.hpp"

namespace warpwalk::cpu {

/// Where each lane's bytes are.
using LanePlaces = std::array<uint8_t*, kWarpSize>;

/// The registers and local memory of one warp, and the operations that touch nothing else.
class WarpState {
 public:
  WarpState(const Code& code, const Launch& launch);

  /// Makes this the state of a warp that is about to start.
  void reset(uint32_t block, uint32_t warp);

  Row* rows() { return rows_.data(); }
  [[nodiscard]] uint64_t read(uint32_t row, uint32_t lane) const {
    return uint64_t{rows_[row].high[lane]} << 32 | rows_[row].low[lane];
  }
  void write(uint32_t row, uint32_t lane, uint64_t bits) {
    rows_[row].low[lane] = static_cast<uint32_t>(bits);
    rows_[row].high[lane] = static_cast<uint32_t>(bits >> 32);
  }
  [[nodiscard]] LaneMask lanesWhere(uint32_t predicateRow) const;
  [[nodiscard]] uint64_t addressOf(const Operation& access, uint32_t lane) const {
    return read(access.inputs[0], lane) + access.offset;
  }

  /// Fills the results of a load from bytes in memory.
  void loadFrom(const Operation& load, LaneMask lanes, const LanePlaces& from);
  void loadFrom(const Operation& load, uint32_t lane, const void* from);
  /// Lays the inputs of a store out as bytes in memory.
  void storeTo(const Operation& store, LaneMask lanes, const LanePlaces& to) const;
  void storeTo(const Operation& store, uint32_t lane, void* to) const;

  uint8_t* localMemory(uint32_t lane) { return local_.data() + size_t{lane} * launch_.program.localBytes; }
  /// LoadFrame, StoreFrame or LoadParameter.
  void accessOwnMemory(const Operation& operation, LaneMask lanes);

 private:
  const Code& code_;
  const Launch& launch_;
  std::vector<Row> rows_;
  Bytes local_;
};

LaneWords expand(LaneMask lanes);

/// Copies a power of two of bytes, without a call for the usual sizes.
inline void copyBytes(void* to, const void* from, uint32_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace warpwalk::cpu
