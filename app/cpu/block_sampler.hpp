#pragma once

#include <atomic>

#include "cpu/lone_block.hpp"
#include "cpu/undo_log.hpp"

namespace warpwalk::cpu {

/// Runs single blocks of a launch, however large that is, and leaves the buffers as it found them.
///
/// The warps of a block take turns after each access, so they keep abreast much as on a GPU.
class BlockSampler {
 public:
  /// The launch and its memory must outlive the sampler. Throws an Error if it cannot run the program. If `cancelled`
  /// is not null, another thread can set it to give up every block.
  BlockSampler(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const std::atomic<bool>* cancelled);

  /// Runs a block, and sends its events to `sink`. Returns false if the block has not ended after `mostOperations`, or
  /// never will. It may be waiting for a block that has not run.
  bool run(uint32_t index, uint64_t mostOperations, EventSink& sink);

  /// The operations of all the blocks so far. One operation is for all the running lanes of a warp.
  [[nodiscard]] uint64_t operations() const { return machine_.operations; }
  /// Restores the buffers, and returns the pages that the blocks wrote.
  UndoLog::Pages takeResults() { return undoLog_.undo(); }

 private:
  Code code_;
  UndoLog undoLog_;
  Machine machine_;
  LoneBlock block_;
  const std::atomic<bool>* cancelled_;
};

/// Returns the blocks of a grid in an order in which any first few are spread evenly over it. There are at most `most`.
std::vector<uint32_t> spreadBlocks(Dim3 grid, uint32_t most);

}  // namespace warpwalk::cpu
