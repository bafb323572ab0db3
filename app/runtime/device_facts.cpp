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
/// In kHz. Programs divide by these, and say nothing of the interpreter's speed.
constexpr int kNominalClock = 1'000'000;

cudaDeviceProp interpreterProperties(int version, uint64_t memoryBytes) {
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
                        .major = version / 10,
                        .minor = version % 10,
                        .textureAlignment = 512,
                        .texturePitchAlignment = 32,
                        .multiProcessorCount = 1};
  device.canMapHostMemory = device.concurrentKernels = device.asyncEngineCount = device.unifiedAddressing = 1;
  device.managedMemory = device.concurrentManagedAccess = device.hostRegisterSupported = 1;
  device.canUseHostPointerForRegisteredMem = device.streamPrioritiesSupported = device.memoryPoolsSupported = 1;
  device.memoryBusWidth = 64;
  device.l2CacheSize = 1 << 20;
  device.maxThreadsPerMultiProcessor = 1024;
  device.maxBlocksPerMultiProcessor = 16;
  device.regsPerMultiprocessor = 65536;
  device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin = 65536;
  return device;
}

}  // namespace

DeviceFacts::DeviceFacts(const Settings& settings)
    : onGpu_(settings.onGpu),
      compiledVersion_(static_cast<int>(std::strtol(&settings.arch[settings.arch.find('_') + 1], nullptr, 10))) {
  if (!onGpu_) {
    capacity_ = settings.sizeLimits.memoryBytes.value_or(kInterpreterMemory);
    properties_ = interpreterProperties(compiledVersion_, capacity_);
    return;
  }
  size_t free = 0;
  size_t total = 0;
  if (cudaGetDeviceProperties(&properties_, 0) != cudaSuccess || cudaMemGetInfo(&free, &total) != cudaSuccess) {
    fail("the GPU could not describe itself: {}", cudaGetErrorString(cudaGetLastError()));
  }
  // A launch needs a second copy on the GPU to roll back to, and the host holds each byte with a flag.
  capacity_ = std::min<uint64_t>(
      free / 2, settings.sizeLimits.memoryBytes.value_or(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 3));
  properties_.cooperativeLaunch = properties_.clusterLaunch = properties_.ipcEventSupported = 0;
  properties_.pageableMemoryAccess = properties_.pageableMemoryAccessUsesHostPageTables = 0;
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
      {cudaDevAttrCooperativeLaunch, 0},
      {cudaDevAttrClusterLaunch, 0},
      {cudaDevAttrIpcEventSupport, 0},
      {cudaDevAttrPageableMemoryAccess, 0},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0}};
  if (known.contains(attribute)) return static_cast<int>(known.at(attribute));
  if (int value = 0; onGpu_) {
    return cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0) == cudaSuccess
               ? std::optional(value)
               : std::nullopt;
  }
  if (attribute <= 0 || attribute >= cudaDevAttrMax) return std::nullopt;
  return attribute == cudaDevAttrClockRate || attribute == cudaDevAttrMemoryClockRate ? kNominalClock : 0;
}

int DeviceFacts::blocksPerMultiprocessor(const cudaFuncAttributes& kernel, int threads, size_t sharedBytes) const {
  const cudaOccDeviceProp device(onGpu_ ? properties_ : interpreterProperties(75, capacity_));
  cudaOccFuncAttributes function(kernel);
  function.maxDynamicSharedSizeBytes = kernel.maxDynamicSharedSizeBytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads, sharedBytes);
  return result.activeBlocksPerMultiprocessor;
}

}  // namespace warpwalk::runtime
