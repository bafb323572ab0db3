#pragma once

#include "cpu/code.hpp"
#include "trace/launch.hpp"

namespace warpwalk::cpu {

/// One host pointer for each lane of a warp.
using LanePointers = std::array<uint8_t*, kWarpSize>;

/// The registers and local memory of one warp, and the operations that touch nothing else.
class WarpState {
 public:
  WarpState(const Code& code, const Launch& launch);

  /// Makes this the state of a warp that is about to start.
  void reset(uint32_t block, uint32_t warp);

  Row* rows() { return rows_.data(); }
  /// Returns all 64 bits of a lane. Those beyond the width of the register that uses the row mean nothing.
  [[nodiscard]] uint64_t read(uint32_t row, uint32_t lane) const {
    return uint64_t{rows_[row].high[lane]} << 32 | rows_[row].low[lane];
  }
  void write(uint32_t row, uint32_t lane, uint64_t bits) {
    rows_[row].low[lane] = static_cast<uint32_t>(bits);
    rows_[row].high[lane] = static_cast<uint32_t>(bits >> 32);
  }
  /// Returns the lanes in which a predicate is true.
  [[nodiscard]] LaneMask lanesWhere(uint32_t predicateRow) const;
  /// Returns the address that a load, a store or an atomic has in one lane.
  [[nodiscard]] uint64_t addressOf(const Operation& access, uint32_t lane) const {
    return read(access.inputs[0], lane) + access.offset;
  }

  /// Fills the result registers of a load from the bytes that each lane's pointer points to.
  void loadFrom(const Operation& load, LaneMask lanes, const LanePointers& from);
  void loadFrom(const Operation& load, uint32_t lane, const void* from);
  /// Writes the values of a store to the bytes that each lane's pointer points to.
  void storeTo(const Operation& store, LaneMask lanes, const LanePointers& to) const;
  void storeTo(const Operation& store, uint32_t lane, void* to) const;

  uint8_t* localMemory(uint32_t lane) { return local_.data() + size_t{lane} * launch_.program.localBytes; }
  /// Carries out a LoadFrame, StoreFrame or LoadParameter operation.
  void accessOwnMemory(const Operation& operation, LaneMask lanes);

 private:
  const Code& code_;
  const Launch& launch_;
  std::vector<Row> rows_;
  Bytes local_;  ///< The local memory of all lanes, one after the other.
};

/// Turns a mask with a bit for each lane into one with a word for each lane, as a Handler takes it.
LaneWords expandMask(LaneMask lanes);

/// Works as memcpy does, but avoids a library call for the usual sizes of an access.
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
