#pragma once

#include <list>
#include <memory>

#include "gpu/driver.hpp"
#include "gpu/resident_memory.hpp"
#include "trace/gpu.hpp"
#include "trace/limits.hpp"

namespace warpwalk::gpu {

/// Records on the first NVIDIA GPU.
class GpuDevice final : public Gpu {
 public:
  /// Throws an Error that says why no GPU is usable. The log takes `logBytes` at most.
  explicit GpuDevice(uint64_t logBytes = kGiB) : logBytes_(logBytes) {}

  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override;

  void preload(const Program& program) override;
  void preload(const std::string& ptx) override { load(ptx); }

  void expectChangesWithin(const std::vector<WrittenSpan>& spans) override { changes_ = spans; }
  std::vector<BlockRun> takeBlockRuns() override { return std::move(blockRuns_); }

  std::vector<double> runPlain(const PlainKernel& kernel, MemoryImage& memory, const Repeats& repeats) override;

  [[nodiscard]] const Card& card() const override { return driver_.card(); }
  [[nodiscard]] std::string target() const override { return driver_.target(); }
  [[nodiscard]] bool broken() const override { return driver_.broken(); }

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

/// Opens the first GPU. Throws an Error that says why none is usable.
inline std::unique_ptr<Gpu> openGpu() { return std::make_unique<GpuDevice>(); }

}  // namespace warpwalk::gpu
