#pragma once

#include <memory>

#include "compile/unit.hpp"
#include "cpu/cpu_device.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"

namespace warpwalk::gpu {
class GpuDevice;
}

namespace warpwalk::engine {

/// Turns requests into recordings. It keeps the GPU's context between them.
class Engine {
 public:
  /// `Traffic` is for a sweep. `ManyEvents` is for an answer that needs every block, and no picture.
  enum class Keep : uint8_t { Findings, Traffic, Events, ManyEvents };

  Engine();
  ~Engine();

  /// Throws an Error when the request cannot run. Mistakes in the user's kernel are findings, not errors.
  /// With no console, a program has no input.
  Recording run(const protocol::Request& request, Keep keep, Console* console = nullptr);
  /// What the latest run came to, with every guess filled in. It has no source if that run opened a recording or was a
  /// whole program.
  [[nodiscard]] const lesson::LaunchFile& launchFile() const { return launchFile_; }

  /// The paths at which a change to a header would change the runs since this was last asked, whether they worked or
  /// not.
  std::set<std::string> takeHeaderPaths() { return headerLog_.take(); }

  /// Fills the caches on disk that a run of a request's kernels would need. Nothing runs.
  void prepare(const protocol::Request& request);
  /// How one of the request's kernels is built for its card, which it must name. Nothing runs.
  KernelOnCard kernelOnCard(const protocol::Request& request, const std::string& symbol);
  /// Nothing if the request names none.
  std::optional<Card> cardFor(const protocol::Request& request);
  /// The name of the card to speak of if the user names none.
  std::string usualCard(const protocol::Request& request);

  /// Throws an Error if the request needs a GPU and cannot have one.
  bool takesGpu(const protocol::Request& request);
  /// Null if there is no usable GPU; `whyNoGpu` then says why.
  gpu::GpuDevice* gpu();
  [[nodiscard]] const std::string& whyNoGpu() const { return whyNoGpu_; }
  /// After a fault or a hung kernel, only a new process can use the GPU.
  [[nodiscard]] bool needsRestart() const;

 private:
  /// Notes the choice in `recording`.
  Device& chooseDevice(const protocol::Request& request, Recording& recording);
  Recording runSource(protocol::Request request, Keep keep);
  Recording runProgram(const protocol::Request& request, Keep keep, Console& console);

  cpu::CpuDevice interpreter_;
  std::unique_ptr<gpu::GpuDevice> gpu_;
  std::string whyNoGpu_;
  lesson::LaunchFile launchFile_;
  compile::FileLog headerLog_;
};

}  // namespace warpwalk::engine
