#pragma once

#include "cpu/block.hpp"

namespace warpwalk::cpu {

/// Runs one block at a time with no other beside it. Its warps take turns, and its events are put in batches, just as
/// when CpuDevice runs a launch block by block.
class LoneBlock {
 public:
  /// The machine must outlive this object.
  explicit LoneBlock(Machine& machine);

  /// Runs a block, and sends its events to `sink`. Asks `givesUp` before each round of turns. Returns whether the block
  /// came to its end.
  bool run(uint32_t index, EventSink& sink, const std::function<bool()>& givesUp);

  /// Whether the running block may be waiting for another one.
  [[nodiscard]] bool seemsToWait() const { return block_.seemsToWait(machine_, machine_.passes - passesAtStart_); }

 private:
  Machine& machine_;
  Block block_;
  std::vector<uint32_t> warpOrder_;
  uint64_t passesAtStart_ = 0;
};

}  // namespace warpwalk::cpu
