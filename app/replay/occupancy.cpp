#include "replay/occupancy.hpp"

#include <cuda_occupancy.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::replay {
namespace {

constexpr int kMostThreadsPerBlock = 1024;
/// A block can have this much shared memory without opting in to more.
constexpr size_t kDefaultSharedBytes = size_t{48} << 10;

cudaOccDeviceProp propertiesOf(const Card& card) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(card.capability / 10);
  device.computeMinor = static_cast<int>(card.capability % 10);
  device.maxThreadsPerBlock = kMostThreadsPerBlock;
  device.maxThreadsPerMultiprocessor = static_cast<int>(card.threads);
  device.regsPerBlock = static_cast<int>(card.registers);
  device.regsPerMultiprocessor = static_cast<int>(card.registers);
  device.warpSize = kWarpSize;
  device.numSms = static_cast<int>(card.multiprocessors);
  device.sharedMemPerBlock = kDefaultSharedBytes;
  device.sharedMemPerMultiprocessor = card.sharedBytes;
  device.sharedMemPerBlockOptin = card.sharedBytes - card.reservedSharedBytes;
  device.reservedSharedMemPerBlock = card.reservedSharedBytes;
  return device;
}

cudaOccFuncAttributes attributesOf(const KernelOnCard& kernel, uint32_t dynamicSharedBytes) {
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = kMostThreadsPerBlock;
  function.numRegs = static_cast<int>(kernel.resources.registers);
  function.sharedSizeBytes = kernel.resources.sharedBytes;
  function.numBlockBarriers = static_cast<int>(kernel.resources.barriers);
  // A launch with more than kDefaultSharedBytes has opted in, or it would have been refused.
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = dynamicSharedBytes;
  return function;
}

/// The calculator gives INT_MAX where there is no limit.
uint32_t countOrNone(int number) { return number == INT_MAX ? kNone : static_cast<uint32_t>(number); }

}  // namespace

Occupancy::Occupancy(const KernelOnCard& kernel, uint32_t threadsPerBlock, uint32_t dynamicSharedBytes) {
  const Card& card = kernel.card;
  const cudaOccDeviceProp device = propertiesOf(card);
  const cudaOccFuncAttributes function = attributesOf(kernel, dynamicSharedBytes);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, static_cast<int>(threadsPerBlock),
                                              dynamicSharedBytes) != CUDA_OCC_SUCCESS) {
    fail("the toolkit's calculator has no occupancy for {} on the {}", counted(threadsPerBlock, "thread"), card.name);
  }

  blocks = countOrNone(result.activeBlocksPerMultiprocessor);
  warps = blocks * divideRoundingUp(threadsPerBlock, kWarpSize);
  mostWarps = card.threads / kWarpSize;
  blocksPerWave = blocks * card.multiprocessors;
  blockRegisters = countOrNone(result.allocatedRegistersPerBlock);
  blockSharedBytes = static_cast<uint32_t>(result.allocatedSharedMemPerBlock);

  // Barriers are listed only where nothing else explains the result.
  limits = {{"warps", countOrNone(result.blockLimitWarps)},
            {"registers", countOrNone(result.blockLimitRegs)},
            {"shared memory", countOrNone(result.blockLimitSharedMem)},
            {"blocks", countOrNone(result.blockLimitBlocks)}};
  if (countOrNone(result.blockLimitBarriers) == blocks && limiters().empty()) limits.push_back({"barriers", blocks});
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
