#pragma once

#include <list>

#include "gpu/driver.hpp"
#include "gpu/resident_memory.hpp"
#include "trace/device.hpp"
#include "trace/limits.hpp"

namespace warpwalk::gpu {

/// A launch from PTX that was compiled as usual and is not touched.
struct PlainKernel {
  std::string ptx;
  const Launch& launch;
  std::span<const Array> buffers;
  std::vector<std::string> symbols;  ///< Of those first buffers that are the module's own variables.
};

struct Repeats {
  uint32_t most = 1;           ///< After the warm-up. A slow kernel gets fewer.
  std::vector<bool> restored;  ///< By buffer: it gets its contents back before each run. Empty for all.
};

/// Records on the first NVIDIA GPU.
class GpuDevice final : public Device {
 public:
  /// Throws an Error that says why no GPU is usable. The log takes `logBytes` at most.
  explicit GpuDevice(uint64_t logBytes = kGiB) : logBytes_(logBytes) {}

  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override;

  /// Has the driver build the instrumented kernel, or plain PTX. It keeps what it builds in a cache on disk.
  void preload(const Program& program);
  void preload(const std::string& ptx) { load(ptx); }

  void expectChangesWithin(const std::vector<WrittenSpan>& spans) override { changes_ = spans; }
  std::vector<BlockRun> takeBlockRuns() override { return std::move(blockRuns_); }

  /// Returns the time of each run, in milliseconds. Throws an Error if it fails or does not end.
  std::vector<double> runPlain(const PlainKernel& kernel, MemoryImage& memory, const Repeats& repeats);

  [[nodiscard]] const Card& card() const { return driver_.card(); }
  [[nodiscard]] std::string target() const { return driver_.target(); }
  [[nodiscard]] bool broken() const { return driver_.broken(); }

 private:
  /// Keeps the latest few modules, since moving a slider runs the same code again.
  const LoadedModule& load(const std::string& ptx);

  Driver driver_;
  uint64_t logBytes_;
  std::optional<DeviceBuffer> log_;  ///< From the first run on.
  ResidentMemory resident_{driver_};
  std::optional<std::vector<WrittenSpan>> changes_;
  std::list<LoadedModule> modules_;
  std::vector<BlockRun> blockRuns_;
};

}  // namespace warpwalk::gpu
