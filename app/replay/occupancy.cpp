#include "replay/occupancy.hpp"

#include <cuda_occupancy.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpwalk::replay {

Occupancy::Occupancy(const KernelOnCard& kernel, uint32_t threadsPerBlock, uint32_t dynamicSharedBytes) {
  const auto& [card, resources] = kernel;
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(card.capability / 10);
  device.computeMinor = static_cast<int>(card.capability % 10);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(card.threads);
  device.regsPerBlock = device.regsPerMultiprocessor = static_cast<int>(card.registers);
  device.warpSize = kWarpSize;
  device.numSms = static_cast<int>(card.multiprocessors);
  device.sharedMemPerBlock = size_t{48} << 10;
  device.sharedMemPerMultiprocessor = card.sharedBytes;
  device.sharedMemPerBlockOptin = card.sharedBytes - card.reservedSharedBytes;
  device.reservedSharedMemPerBlock = card.reservedSharedBytes;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = device.maxThreadsPerBlock;
  function.numRegs = static_cast<int>(resources.registers);
  function.sharedSizeBytes = resources.sharedBytes;
  function.numBlockBarriers = static_cast<int>(resources.barriers);
  // A launch with more than 48 KiB has asked for them, or it would have been refused.
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = dynamicSharedBytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, static_cast<int>(threadsPerBlock),
                                              dynamicSharedBytes) != CUDA_OCC_SUCCESS) {
    fail("the toolkit's calculator has no occupancy for {} on the {}", counted(threadsPerBlock, "thread"), card.name);
  }
  const auto count = [](int number) { return number == INT_MAX ? kNone : static_cast<uint32_t>(number); };
  blocks = count(result.activeBlocksPerMultiprocessor);
  warps = blocks * divideRoundingUp(threadsPerBlock, kWarpSize);
  mostWarps = card.threads / kWarpSize;
  blocksPerWave = blocks * card.multiprocessors;
  limits = {{"warps", count(result.blockLimitWarps)},
            {"registers", count(result.blockLimitRegs)},
            {"shared memory", count(result.blockLimitSharedMem)},
            {"blocks", count(result.blockLimitBlocks)}};
  if (count(result.blockLimitBarriers) == blocks && limiters().empty()) limits.push_back({"barriers", blocks});
  blockRegisters = count(result.allocatedRegistersPerBlock);
  blockSharedBytes = static_cast<uint32_t>(result.allocatedSharedMemPerBlock);
}

std::vector<std::string> Occupancy::limiters() const {
  std::vector<std::string> names;
  for (const Limit& limit : limits) {
    if (limit.blocks == blocks) names.emplace_back(limit.resource);
  }
  return names;
}

std::string Occupancy::text() const {
  if (blocks == 0) {
    return fmt::format("a block needs more {} than a multiprocessor has, so the launch fails", listed(limiters()));
  }
  return fmt::format("{} of {} warps ({}), in {} on each multiprocessor{}", warps, mostWarps, percentText(share()),
                     counted(blocks, "block"),
                     warps == mostWarps ? "" : ", limited by its room for " + listed(limiters()));
}

}  // namespace warpwalk::replay
