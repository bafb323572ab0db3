#pragma once

#include <list>

#include "gpu/driver.hpp"
#include "trace/device.hpp"

namespace warpwalk::gpu {

/// Records on the first NVIDIA GPU.
class GpuDevice final : public Device {
 public:
  /// Throws an Error that says why no GPU is usable. The log takes `logBytes` at most.
  explicit GpuDevice(uint64_t logBytes = uint64_t{1} << 30);

  RunEnd run(const Launch& launch, std::span<const Array> buffers, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override;

  /// Runs the launch from PTX that was compiled as usual and is not touched, and returns its time in milliseconds.
  /// `symbols` names those first buffers that are the module's own variables. Nothing if the kernel did not end.
  std::optional<double> runPlain(const std::string& ptx, const Launch& launch, std::span<const Array> buffers,
                                 const std::vector<std::string>& symbols, MemoryImage& memory);

  [[nodiscard]] const std::string& name() const { return driver_.deviceName(); }
  [[nodiscard]] const std::string& target() const { return driver_.target(); }
  [[nodiscard]] bool broken() const { return driver_.broken(); }

 private:
  /// Keeps the latest few modules, since moving a slider runs the same code again.
  const LoadedModule& load(const std::string& ptx);

  Driver driver_;
  DeviceBuffer log_;
  std::list<LoadedModule> modules_;
};

}  // namespace warpwalk::gpu
