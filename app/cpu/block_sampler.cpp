#include "cpu/block_sampler.hpp"

#include <cmath>
#include <set>

namespace warpwalk::cpu {

BlockSampler::BlockSampler(const Launch& launch, const MemoryMap& map, MemoryImage& memory,
                           const std::atomic<bool>* cancelled)
    : code_(launch.program, Code::Use::Run),
      undoLog_(memory),
      machine_{launch, code_, map, memory, kNone - 1, true, nullptr},
      block_(machine_),
      cancelled_(cancelled) {
  machine_.undoLog = &undoLog_;
}

bool BlockSampler::run(uint32_t index, uint64_t mostOperations, EventSink& sink) {
  const uint64_t limit = machine_.operations + mostOperations;
  return block_.run(index, sink,
                    [&] { return machine_.operations >= limit || (cancelled_ != nullptr && *cancelled_); });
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
