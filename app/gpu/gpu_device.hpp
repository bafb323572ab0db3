#pragma once

#include <list>
#include <memory>

#include "gpu/driver.hpp"
#include "gpu/resident_memory.hpp"
#include "trace/device/gpu.hpp"
#include "trace/device/limits.hpp"

namespace warpwalk::gpu {

/// The Device that runs and records launches on the first NVIDIA GPU.
class GpuDevice final : public Gpu {
 public:
  /// Throws an Error that says why no GPU is usable. The log of events takes at most `logBytes` of the GPU's memory.
  explicit GpuDevice(uint64_t logBytes = kGiB, const PtxSource& compiler = {})
      : driver_(compiler), logBytes_(logBytes) {}

  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override;

  void preload(const Program& program) override;
  void preload(const std::string& ptx) override { load(ptx); }

  void expectChangesWithin(const std::vector<WrittenSpan>& spans) override { changes_ = spans; }
  std::vector<BlockRun> takeBlockRuns() override { return std::move(blockRuns_); }
  [[nodiscard]] RunReport report() const override { return report_; }

  std::vector<double> runPlain(const PlainKernel& kernel, MemoryImage& memory, const Repeats& repeats) override;

  [[nodiscard]] const Card& card() const override { return driver_.card(); }
  [[nodiscard]] std::string target() const override { return driver_.target(); }
  [[nodiscard]] bool broken() const override { return driver_.broken(); }

 private:
  /// Loads a module, or finds it among the latest few. Those are kept because moving a slider runs the same code again.
  const LoadedModule& load(const std::string& ptx);
  /// Has `limits.relief` run the blocks from `firstBlock` on, on the host's copy of the memory.
  RunEnd handOver(const Launch& launch, const MemoryMap& map, MemoryImage& memory, RunLimits limits, EventSink& sink,
                  uint32_t firstBlock);

  Driver driver_;
  uint64_t logBytes_;
  std::optional<DeviceBuffer> log_;  ///< It is allocated by the first run.
  ResidentMemory resident_{driver_};
  std::optional<std::vector<WrittenSpan>> changes_;  ///< What `expectChangesWithin` promised for the next run.
  std::list<LoadedModule> modules_;                  ///< The most recently used comes first.
  std::vector<BlockRun> blockRuns_;
  RunReport report_;
};

/// Opens the first GPU. Throws an Error that says why none is usable.
inline std::unique_ptr<Gpu> openGpu(const PtxSource& compiler = {}) {
  return std::make_unique<GpuDevice>(kGiB, compiler);
}

}  // namespace warpwalk::gpu
