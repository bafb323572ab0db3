#include "cpu/block_sampler.hpp"

#include <cmath>
#include <set>

#include "cpu/barriers.hpp"

namespace warpwalk::cpu {

BlockSampler::BlockSampler(const Launch& launch, const MemoryMap& map, MemoryImage& memory,
                           const std::atomic<bool>* cancelled)
    : code_(launch.program, Code::Use::Run),
      undoLog_(memory),
      machine_{launch, code_, map, memory, kNone - 1, true, nullptr},
      cancelled_(cancelled) {
  machine_.undoLog = &undoLog_;
  for (uint32_t warp = 0; warp < launch.warpsPerBlock(); ++warp) block_.warps.emplace_back(machine_);
}

bool BlockSampler::run(uint32_t index, uint64_t mostOperations, EventSink& sink) {
  block_.meetings = {};
  block_.gridArrivals = 0;
  block_.shared.assign(machine_.launch.totalSharedBytes(), 0);
  for (uint32_t warp = 0; warp < block_.warps.size(); ++warp)
    block_.warps[warp].start(index, warp, block_.shared.data());

  // At a barrier for the whole grid, the block has nobody to wait for.
  Barriers barriers(machine_.launch, 1);
  const uint64_t limit = machine_.operations + mostOperations;
  const auto passEventsOn = [&] {
    sink.consume(machine_.batch);
    machine_.batch.clear();
  };

  for (bool progressed = true; progressed && !machine_.stalled && machine_.operations < limit;) {
    if (cancelled_ != nullptr && *cancelled_) return false;
    progressed = false;
    for (WarpRunner& warp : block_.warps) {
      if (warp.takeTurn()) progressed = true;
      if (machine_.batch.byteSize() >= kBatchBytes) passEventsOn();
    }
    if (block_.finished()) break;
    if (barriers.release(block_)) progressed = true;
  }
  passEventsOn();
  return block_.finished() && !machine_.stalled;
}

std::vector<uint32_t> spreadBlocks(Dim3 grid, uint32_t most) {
  // Steps by irrational fractions never fall into step with a pattern in the data. The first block is the middle one.
  const auto along = [](uint32_t side, double step, uint32_t count) {
    return static_cast<uint32_t>(std::fmod(0.5 + step * count, 1.0) * side);
  };

  std::vector<uint32_t> blocks;
  std::set<uint32_t> taken;
  const auto take = [&](uint32_t block) {
    if (taken.insert(block).second) blocks.push_back(block);
  };
  for (uint32_t count = 0; count < most; ++count) {
    const uint32_t row = along(grid.z, 0.7320508076, count) * grid.y + along(grid.y, 0.4142135624, count);
    take(row * grid.x + along(grid.x, 0.6180339887, count));
  }

  // A grid that is small enough is taken whole.
  for (uint32_t block = 0; grid.volume() <= most && block < grid.volume(); ++block) take(block);
  return blocks;
}

}  // namespace warpwalk::cpu
