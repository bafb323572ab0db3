#pragma once

#include <atomic>
#include <string>

#include "trace/card.hpp"
#include "trace/events.hpp"
#include "trace/memory.hpp"
#include "trace/schedule.hpp"

namespace warpwalk {

enum class DeviceKind : uint8_t { Cpu, Gpu };

/// "cpu" or "gpu", as in options and JSON.
constexpr std::string_view nameOf(DeviceKind kind) { return kind == DeviceKind::Gpu ? "gpu" : "cpu"; }
/// "CPU" or "GPU", as in sentences.
constexpr std::string_view labelOf(DeviceKind kind) { return kind == DeviceKind::Gpu ? "GPU" : "CPU"; }

/// The reverse of `nameOf`. Returns nothing for any other name, such as "auto".
constexpr std::optional<DeviceKind> deviceNamed(std::string_view name) {
  for (const DeviceKind kind : {DeviceKind::Cpu, DeviceKind::Gpu}) {
    if (name == nameOf(kind)) return kind;
  }
  return std::nullopt;
}

struct RunLimits {
  /// Loop passes that one block may make, shared evenly between its warps. A thread that needs more is stopped.
  uint64_t passesPerBlock = uint64_t{1} << 21;
  Schedule schedule;
  const std::atomic<bool>* cancelled = nullptr;

  [[nodiscard]] bool isCancelled() const { return cancelled != nullptr && *cancelled; }
  [[nodiscard]] uint32_t passesPerThread(const Launch& launch) const {
    return static_cast<uint32_t>(std::min<uint64_t>(passesPerBlock / launch.warpsPerBlock(), kNone - 1));
  }
};

enum class RunEnd : uint8_t {
  Finished,
  Stalled,     ///< A thread was stopped, and with it the launch.
  Deadlocked,  ///< The remaining threads all wait for each other.
  LogFull,     ///< One block made more events than the GPU's log can hold.
  Cancelled,
};

/// Something that runs kernels. A bad access is logged and skipped, and a skipped load gives zero.
class Device {
 public:
  virtual ~Device() = default;

  /// Runs a launch that is within CUDA's limits. Changes the bytes of `memory`, but not which count as defined.
  virtual RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                     EventSink& sink) = 0;
  /// Promises that each buffer of the next run differs only within its span from how this device last left it. A device
  /// with memory of its own then need not copy the rest. The spans are in the order of the map's buffers.
  virtual void expectChangesWithin(const std::vector<WrittenSpan>& /*spans*/) {}
  /// Of the latest run, by block. Empty unless real multiprocessors ran it in one piece.
  virtual std::vector<BlockRun> takeBlockRuns() { return {}; }
};

}  // namespace warpwalk
