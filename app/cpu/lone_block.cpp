#include "cpu/lone_block.hpp"

#include "cpu/barriers.hpp"

namespace warpwalk::cpu {

LoneBlock::LoneBlock(Machine& machine) : machine_(machine) {
  for (uint32_t warp = 0; warp < machine.launch.warpsPerBlock(); ++warp) {
    block_.warps.emplace_back(machine);
    warpOrder_.push_back(warp);
  }
}

bool LoneBlock::run(uint32_t index, EventSink& sink, const std::function<bool()>& givesUp) {
  block_.start(machine_.launch, index, warpOrder_);
  passesAtStart_ = machine_.passes;
  machine_.stalled = false;
  machine_.batch.clear();

  // At a barrier for the whole grid, the block has nobody to wait for.
  Barriers barriers(machine_.launch, 1);
  for (bool progressed = true; progressed && !machine_.stalled && !givesUp();) {
    progressed = false;
    for (WarpRunner& warp : block_.warps) {
      if (warp.takeTurn()) progressed = true;
      if (machine_.stalled) break;
      if (machine_.batch.byteSize() < kBatchBytes) continue;
      sink.consume(machine_.batch);
      machine_.batch.clear();
    }
    if (block_.finished()) break;
    if (barriers.release(block_)) progressed = true;
  }

  sink.consume(machine_.batch);
  return block_.finished() && !machine_.stalled;
}

}  // namespace warpwalk::cpu
