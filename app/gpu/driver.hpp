#pragma once

#include <cuda.h>

#include <functional>
#include <optional>
#include <string>

#include "trace/card.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::gpu {

// clang-format off
#define WARPWALK_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
  X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) \
  X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) X(cuModuleLoadDataEx) X(cuModuleUnload) \
  X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuLaunchKernel) X(cuStreamCreate) X(cuStreamQuery) \
  X(cuStreamSynchronize) X(cuEventCreate) X(cuEventRecord) X(cuEventElapsedTime) X(cuFuncSetAttribute)
// clang-format on

/// NVIDIA's driver with a context on the first GPU. It is loaded at run time, so the same binary starts without one.
class Driver {
 public:
  /// Throws an Error that says why no GPU is usable.
  Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  [[nodiscard]] const Card& card() const { return card_; }
  /// Such as "sm_90".
  [[nodiscard]] std::string target() const { return "sm_" + std::to_string(card_.capability); }
  /// After a fault or a hung kernel, this process can use the GPU no more.
  [[nodiscard]] bool broken() const { return broken_; }
  [[nodiscard]] uint64_t freeBytes();

  void upload(CUdeviceptr to, const void* from, size_t bytes);
  /// Works while a kernel runs.
  void download(void* to, CUdeviceptr from, size_t bytes);
  void copy(CUdeviceptr to, CUdeviceptr from, size_t bytes);
  void clear(CUdeviceptr place, size_t bytes);

  /// Runs a kernel to its end and returns its time in milliseconds. Gives up, leaving the driver broken, when
  /// `progress` has returned the same number for five seconds.
  std::optional<double> launch(CUfunction kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes, Bytes parameters,
                               const std::function<uint64_t()>& progress);

 private:
  friend class DeviceBuffer;
  friend class LoadedModule;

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

class DeviceBuffer {
 public:
  DeviceBuffer(Driver& driver, size_t bytes);
  ~DeviceBuffer();
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] size_t size() const { return size_; }
  /// For the probe, which sees device addresses as pointers.
  template <class T>
  [[nodiscard]] T* as() const {
    return std::bit_cast<T*>(address_);
  }

 private:
  Driver& driver_;
  size_t size_;
  CUdeviceptr address_ = 0;
};

class LoadedModule {
 public:
  LoadedModule(Driver& driver, std::string ptx);
  ~LoadedModule();
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;

  [[nodiscard]] const std::string& ptx() const { return ptx_; }
  [[nodiscard]] CUfunction function(const std::string& symbol) const;
  /// 0 if the module has no such variable.
  [[nodiscard]] CUdeviceptr variable(const std::string& symbol) const;

 private:
  Driver& driver_;
  std::string ptx_;
  CUmodule module_ = nullptr;
};

}  // namespace warpwalk::gpu
