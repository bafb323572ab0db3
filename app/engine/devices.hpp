#pragma once

#include <functional>
#include <memory>

#include "cpu/cpu_device.hpp"
#include "trace/device/gpu.hpp"

namespace warpwalk::engine {

/// The devices that an Engine may run on: the interpreter, and perhaps a GPU. Opening a GPU takes time, so that waits
/// until one is first asked for.
class Devices {
 public:
  /// Returns the GPU, or throws an Error that says why there is no usable one.
  using OpenGpu = std::function<std::unique_ptr<Gpu>()>;

  explicit Devices(OpenGpu openGpu) : openGpu_(std::move(openGpu)) {}

  Device& interpreter() { return interpreter_; }
  /// Opens the GPU on the first call. Returns null if there is no usable one, and `whyNoGpu` then says why.
  Gpu* gpu();
  [[nodiscard]] const std::string& whyNoGpu() const { return whyNoGpu_; }

  /// Whether the GPU has failed, so that only a new process can use it.
  [[nodiscard]] bool needsRestart() const { return gpu_ != nullptr && gpu_->broken(); }

 private:
  OpenGpu openGpu_;
  cpu::CpuDevice interpreter_;
  std::unique_ptr<Gpu> gpu_;
  std::string whyNoGpu_;
};

}  // namespace warpwalk::engine
