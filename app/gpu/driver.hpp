#pragma once

#include <cuda.h>

#include <functional>
#include <optional>
#include <string>

#include "trace/device/card.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::gpu {

// Applies the macro X to each function of the driver API that warpwalk uses.
// clang-format off
#define WARPWALK_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
  X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) \
  X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) X(cuModuleLoadDataEx) X(cuModuleUnload) \
  X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuStreamCreate) X(cuStreamQuery) X(cuEventQuery) \
  X(cuStreamSynchronize) X(cuEventCreate) X(cuEventRecord) X(cuEventElapsedTime) X(cuFuncSetAttribute) \
  X(cuLaunchKernelEx) X(cuOccupancyMaxActiveBlocksPerMultiprocessor)
// clang-format on

/// The compiler whose PTX the driver will be given. A driver refuses that of a compiler that is newer than itself.
struct PtxSource {
  int version = CUDA_VERSION;  ///< As the driver numbers versions: 13010 for CUDA 13.1.
  std::string remedy;          ///< A sentence on how to get a compiler as old as the one that warpwalk was built with.
};

/// Whether an error leaves the context unusable for the rest of the process.
bool isSticky(CUresult error);

/// NVIDIA's driver, with a context on the first GPU. The library is loaded at run time, so that warpwalk also starts on
/// a machine that has none.
class Driver {
 public:
  /// Throws an Error that says why no GPU is usable.
  explicit Driver(const PtxSource& compiler = {});
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  [[nodiscard]] const Card& card() const { return card_; }
  /// The card's architecture, such as "sm_90".
  [[nodiscard]] std::string target() const { return "sm_" + std::to_string(card_.capability); }
  /// Whether a kernel has faulted or hung. This process cannot use the GPU after that.
  [[nodiscard]] bool broken() const { return broken_; }
  [[nodiscard]] uint64_t freeBytes();

  /// Copies from the host to the GPU after all earlier work, and waits for the copy.
  void upload(CUdeviceptr to, const void* from, size_t bytes);
  /// Copies from the GPU to the host, and waits for the copy. It has its own stream, so it works while a kernel runs.
  void download(void* to, CUdeviceptr from, size_t bytes);
  /// Queues a copy within the GPU on the kernels' stream.
  void copy(CUdeviceptr to, CUdeviceptr from, size_t bytes);
  /// A download does not wait for a `copy` by itself.
  void waitForCopies();
  /// Queues the zeroing of memory on the kernels' stream.
  void clear(CUdeviceptr place, size_t bytes);

  /// Runs a kernel to its end, and returns its time in milliseconds. `progress` returns 0 until the kernel has begun.
  /// If it then returns the same number for five seconds, this gives up, returns nothing, and leaves the driver broken.
  /// With several launches `inARow`, the time is their mean.
  std::optional<double> launch(CUfunction kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes, Bytes parameters,
                               const std::function<uint64_t()>& progress, bool cooperative = false,
                               uint32_t inARow = 1);

  /// Returns how many blocks of a kernel the GPU can hold at once.
  uint64_t residentBlocks(CUfunction kernel, uint32_t threads, uint32_t sharedBytes);

 private:
  friend class DeviceBuffer;
  friend class LoadedModule;

  /// Fills in `api_`. Throws an Error if there is no driver, or it is too old.
  void loadFunctions(const PtxSource& compiler);
  [[nodiscard]] Card describe(CUdevice device) const;
  /// Waits until the kernel that was launched ends. Returns false if it hangs.
  bool waitForKernel(const std::function<uint64_t()>& progress);
  /// Throws an Error unless the result is a success. `doing` is worded to follow "the GPU could not".
  void check(CUresult result, std::string_view doing);

#define WARPWALK_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  struct Functions {
    WARPWALK_DRIVER_FUNCTIONS(WARPWALK_DECLARE)
  } api_;
#undef WARPWALK_DECLARE

  Card card_;
  CUstream kernels_ = nullptr;
  CUstream copies_ = nullptr;
  CUevent started_ = nullptr;
  CUevent ended_ = nullptr;
  bool broken_ = false;
};

/// An allocation on the GPU that is freed with this object. It has at least one byte.
class DeviceBuffer {
 public:
  DeviceBuffer(Driver& driver, size_t bytes);
  ~DeviceBuffer();
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] size_t size() const { return size_; }
  /// The address as a pointer, to be handed to the probe. The host must not dereference it.
  template <class T>
  [[nodiscard]] T* as() const {
    return std::bit_cast<T*>(address_);
  }

 private:
  Driver& driver_;
  size_t size_;
  CUdeviceptr address_ = 0;
};

/// PTX that the driver has compiled and loaded. It is unloaded with this object.
class LoadedModule {
 public:
  LoadedModule(Driver& driver, std::string ptx);
  ~LoadedModule();
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;

  [[nodiscard]] const std::string& ptx() const { return ptx_; }
  /// Throws an Error if the module has no such kernel.
  [[nodiscard]] CUfunction function(const std::string& symbol) const;
  /// Returns the device address of a variable, or 0 if the module has no such variable.
  [[nodiscard]] CUdeviceptr variable(const std::string& symbol) const;

 private:
  Driver& driver_;
  std::string ptx_;
  CUmodule module_ = nullptr;
};

}  // namespace warpwalk::gpu
