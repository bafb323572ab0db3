#include "runtime/device_facts.hpp"

#include <cuda_occupancy.h>
#include <unistd.h>

#include <cctype>
#include <map>

#include "analysis/checks/launch_limits.hpp"
#include "base/error.hpp"

namespace warpwalk::runtime {
namespace {

constexpr uint64_t kInterpreterMemory = 4 * kGiB;
/// The clock rate that the interpreter reports for a card without one, in MHz. Programs divide by it, so it cannot be
/// 0. It says nothing about the interpreter's speed.
constexpr uint32_t kNominalClock = 1000;

/// The interpreter's own card. One small SM keeps the grids small that programs size by it. Its registers and shared
/// memory are those of the usual card, for which kernels are optimised.
Card interpretersCard() {
  const Card& usual = usualCard();
  return {"", usual.capability, 1, 1024, usual.sharedBytes, usual.reservedSharedBytes};
}

cudaDeviceProp interpreterProperties(const Card& card, uint64_t memoryBytes) {
  cudaDeviceProp device{.name = "warpwalk interpreter (CPU)",
                        .totalGlobalMem = memoryBytes,
                        .sharedMemPerBlock = analysis::kMostSharedBytes,
                        .regsPerBlock = 65536,
                        .warpSize = kWarpSize,
                        .memPitch = INT32_MAX,
                        .maxThreadsPerBlock = analysis::kMostThreadsPerBlock,
                        .maxThreadsDim = {1024, 1024, 64},
                        .maxGridSize = {INT32_MAX, 65535, 65535},
                        .totalConstMem = 65536,
                        .major = static_cast<int>(card.capability / 10),
                        .minor = static_cast<int>(card.capability % 10),
                        .textureAlignment = 512,
                        .texturePitchAlignment = 32,
                        .multiProcessorCount = static_cast<int>(card.multiprocessors)};
  if (!card.name.empty()) {
    const size_t used = std::strlen(device.name);
    fmt::format_to_n(device.name + used, sizeof(device.name) - used - 1, " as {}", card.name);
  }

  device.memoryBusWidth = static_cast<int>(std::max(card.memoryBusBits, 64U));
  device.l2CacheSize = static_cast<int>(std::max(card.cacheMiB, 1U) * kMiB);
  device.maxThreadsPerMultiProcessor = static_cast<int>(card.threads);
  device.regsPerMultiprocessor = static_cast<int>(card.registers);
  device.sharedMemPerMultiprocessor = card.sharedBytes;
  device.sharedMemPerBlockOptin = card.mostSharedBytesPerBlock();
  device.reservedSharedMemPerBlock = card.reservedSharedBytes;
  const cudaOccDeviceProp forCalculator(device);
  cudaOccMaxBlocksPerMultiprocessor(&device.maxBlocksPerMultiProcessor, &forCalculator);
  device.asyncEngineCount = 1;

  // The features that warpwalk supports.
  device.canMapHostMemory = 1;
  device.concurrentKernels = 1;
  device.unifiedAddressing = 1;
  device.cooperativeLaunch = 1;
  device.managedMemory = 1;
  device.concurrentManagedAccess = 1;
  device.hostRegisterSupported = 1;
  device.canUseHostPointerForRegisteredMem = 1;
  device.streamPrioritiesSupported = 1;
  device.memoryPoolsSupported = 1;
  return device;
}

}  // namespace

DeviceFacts::DeviceFacts(const Settings& settings)
    : onGpu_(settings.onGpu),
      card_(settings.card.value_or(interpretersCard())),
      compiledVersion_(static_cast<int>(capabilityOfArch(settings.arch))) {
  if (!onGpu_) {
    capacity_ = settings.sizeLimits.memoryBytes.value_or(kInterpreterMemory);
    properties_ = interpreterProperties(card_, capacity_);
    if (!settings.card) {
      properties_.major = compiledVersion_ / 10;
      properties_.minor = compiledVersion_ % 10;
    }
    return;
  }

  size_t free = 0;
  size_t total = 0;
  if (cudaGetDeviceProperties(&properties_, 0) != cudaSuccess || cudaMemGetInfo(&free, &total) != cudaSuccess) {
    fail("the GPU could not describe itself: {}", cudaGetErrorString(cudaGetLastError()));
  }

  // The GPU needs a second copy of a launch's buffers to roll back to, and the host holds each byte with a flag.
  const uint64_t hostBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  capacity_ = std::min<uint64_t>(free / 2, settings.sizeLimits.memoryBytes.value_or(hostBytes / 3));

  // The card may have these features, but warpwalk does not support them.

  properties_.clusterLaunch = 0;
  properties_.ipcEventSupported = 0;
  properties_.pageableMemoryAccess = 0;
  properties_.pageableMemoryAccessUsesHostPageTables = 0;
}

std::optional<int> DeviceFacts::attribute(int attribute) const {
  const cudaDeviceProp& device = properties_;
  const std::map<int, int64_t> known{
      {cudaDevAttrMaxThreadsPerBlock, device.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, device.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, device.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, device.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, device.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, device.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, device.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, device.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, device.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, device.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, device.totalConstMem},
      {cudaDevAttrWarpSize, device.warpSize},
      {cudaDevAttrMaxPitch, device.memPitch},
      {cudaDevAttrMaxRegistersPerBlock, device.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, device.regsPerMultiprocessor},
      {cudaDevAttrTextureAlignment, device.textureAlignment},
      {cudaDevAttrTexturePitchAlignment, device.texturePitchAlignment},
      {cudaDevAttrGpuOverlap, device.asyncEngineCount > 0},
      {cudaDevAttrAsyncEngineCount, device.asyncEngineCount},
      {cudaDevAttrMultiProcessorCount, device.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, device.maxBlocksPerMultiProcessor},
      {cudaDevAttrCanMapHostMemory, device.canMapHostMemory},
      {cudaDevAttrConcurrentKernels, device.concurrentKernels},
      {cudaDevAttrGlobalMemoryBusWidth, device.memoryBusWidth},
      {cudaDevAttrL2CacheSize, device.l2CacheSize},
      {cudaDevAttrUnifiedAddressing, device.unifiedAddressing},
      {cudaDevAttrComputeCapabilityMajor, device.major},
      {cudaDevAttrComputeCapabilityMinor, device.minor},
      {cudaDevAttrStreamPrioritiesSupported, device.streamPrioritiesSupported},
      {cudaDevAttrManagedMemory, device.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, device.concurrentManagedAccess},
      {cudaDevAttrHostRegisterSupported, device.hostRegisterSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, device.canUseHostPointerForRegisteredMem},
      {cudaDevAttrMemoryPoolsSupported, device.memoryPoolsSupported},
      {cudaDevAttrCooperativeLaunch, device.cooperativeLaunch},
      {cudaDevAttrClusterLaunch, 0},
      {cudaDevAttrIpcEventSupport, 0},
      {cudaDevAttrPageableMemoryAccess, 0},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0}};
  if (known.contains(attribute)) return static_cast<int>(known.at(attribute));

  // A GPU answers for the other attributes itself.
  if (onGpu_) {
    int value = 0;
    if (cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0) != cudaSuccess) return std::nullopt;
    return value;
  }

  if (attribute <= 0 || attribute >= cudaDevAttrMax) return std::nullopt;
  if (attribute != cudaDevAttrClockRate && attribute != cudaDevAttrMemoryClockRate) return 0;
  const uint32_t megahertz = attribute == cudaDevAttrClockRate ? card_.megahertz : card_.memoryMegahertz;
  return static_cast<int>(1000 * (megahertz != 0 ? megahertz : kNominalClock));
}

int DeviceFacts::blocksPerMultiprocessor(const cudaFuncAttributes& kernel, int threads, size_t sharedBytes) const {
  const cudaOccDeviceProp device(onGpu_ ? properties_ : interpreterProperties(card_, capacity_));
  cudaOccFuncAttributes function(kernel);
  function.maxDynamicSharedSizeBytes = kernel.maxDynamicSharedSizeBytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads, sharedBytes);
  return result.activeBlocksPerMultiprocessor;
}

}  // namespace warpwalk::runtime
