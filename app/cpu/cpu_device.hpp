#pragma once

#include "trace/device/device.hpp"

namespace warpwalk::cpu {

/// Is asked after each turn of a warp, with the run's operations so far, whether the run should be cancelled.
using WorkLimit = std::function<bool(uint64_t operations)>;

/// The PTX interpreter. The same input always gives the same events.
class CpuDevice final : public Device {
 public:
  CpuDevice() = default;
  explicit CpuDevice(WorkLimit isOverLimit) : isOverLimit_(std::move(isOverLimit)) {}

  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override;
  [[nodiscard]] RunReport report() const override { return report_; }
  /// How many operations the latest run carried out. One operation is for all the running lanes of a warp.
  [[nodiscard]] uint64_t operations() const { return operations_; }

 private:
  WorkLimit isOverLimit_;
  RunReport report_;
  uint64_t operations_ = 0;
};

/// Throws an Error, with the source line, if the program has an instruction that the interpreter does not know. Such a
/// program is refused on the GPU too, because replay needs the interpreter.
void requireSupported(const Program& program);

}  // namespace warpwalk::cpu
