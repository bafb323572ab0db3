#pragma once

#include <unordered_map>

#include "estimate/card_speeds.hpp"
#include "estimate/machine_code.hpp"
#include "trace/cost.hpp"

namespace warpwalk::estimate {

/// Finds the place in global memory at which atomics queue longest.
class Contention {
 public:
  explicit Contention(const CardSpeeds& speeds) : speeds_(speeds) {}

  void beginBlock() { ++blocks_; }
  /// Adds one warp's atomic, and returns its turns. In a turn, one sector serves one lane at each of its addresses.
  uint32_t add(const WarpAccess& access, const Step& step);

  /// Returns how long the busiest place is busy in a grid of this many blocks.
  [[nodiscard]] double longestQueueNs(uint64_t gridBlocks) const;

 private:
  struct Queue {
    double ns = 0;
    uint32_t blocks = 0;  ///< How many of the sampled blocks joined it.
    uint32_t latestBlock = 0;
  };

  void join(Queue& queue, double ns) const;

  const CardSpeeds& speeds_;
  uint32_t blocks_ = 0;
  std::unordered_map<uint64_t, Queue> slices_;
  std::unordered_map<uint64_t, Queue> floatSectors_;
};

/// Returns how long one warp's atomic keeps shared memory busy.
double sharedAtomicNs(const WarpAccess& access, const Step& step, const CardSpeeds& speeds);

}  // namespace warpwalk::estimate
