#pragma once

#include <memory>

#include "engine/request.hpp"
#include "lesson/launch_file.hpp"

namespace warpwalk::gpu {
class GpuDevice;
}

namespace warpwalk::engine {

struct Build;

/// Turns requests into recordings. It keeps the GPU's context between them.
class Engine {
 public:
  /// `ManyEvents` is for an answer that needs every block, and no picture.
  enum class Keep : uint8_t { Findings, Events, ManyEvents };

  Engine();
  ~Engine();

  /// Throws an Error when the request cannot run. Mistakes in the user's kernel are findings, not errors.
  Recording run(const Request& request, Keep keep);
  /// What the latest run came to, with every guess filled in. It has no source if that run opened a recording.
  [[nodiscard]] const lesson::LaunchFile& launchFile() const { return launchFile_; }

  /// Null if there is no usable GPU; `whyNoGpu` then says why.
  gpu::GpuDevice* gpu();
  [[nodiscard]] const std::string& whyNoGpu() const { return whyNoGpu_; }
  /// After a fault or a hung kernel, only a new process can use the GPU.
  [[nodiscard]] bool needsRestart() const;

 private:
  Recording runSource(const Request& request, Keep keep);
  void runPlainKernels(const Build& build, Recording& recording);

  std::unique_ptr<gpu::GpuDevice> gpu_;
  std::string whyNoGpu_;
  lesson::LaunchFile launchFile_;
};

}  // namespace warpwalk::engine
