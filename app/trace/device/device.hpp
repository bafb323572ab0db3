#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "trace/device/card.hpp"
#include "trace/device/schedule.hpp"
#include "trace/device/stall.hpp"
#include "trace/memory.hpp"
#include "trace/range_log.hpp"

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

class Device;

/// What bounds and steers one run of a launch.
struct RunLimits {
  /// The loop iterations that one block may make, shared evenly between its warps, before the loop is examined.
  uint64_t passesPerBlock = uint64_t{1} << 21;
  Schedule schedule;                             ///< The order in which the interpreter runs threads.
  const std::atomic<bool>* cancelled = nullptr;  ///< If not null, another thread can set it to end the run.
  /// The further iterations that a block may make in loops that do not turn out to be endless.
  uint64_t extraPasses = 0;
  /// If a card is chosen, returns how many of the launch's blocks fit on it at once, or `wanted` if that is less.
  std::function<uint64_t(uint64_t wanted)> roomOnCard;
  uint32_t multiprocessors = 1;  ///< The SMs of that card.
  /// If not null, a GPU leaves the rest of a launch to this device when a block needs more than it has room for.
  Device* relief = nullptr;
  uint32_t firstBlock = 0;  ///< For the relief: the blocks before this one have run already.
  /// If a launch would log more than this on a GPU, the relief runs all but its first block.
  uint64_t mostLogBytes = UINT64_MAX;
  /// The interpreter ends the run as if it were cancelled once so many blocks have ended.
  uint32_t mostBlocks = kNone;
  /// If set, the interpreter calls it with the next block whenever none is running and the sink has had every event.
  /// It may run any number of the following blocks in its own way, and returns that number.
  std::function<uint32_t(uint32_t nextBlock)> runAhead;
  /// If set, a GPU offers it the unmerged log of `count` blocks from `first` on, which have all ended. If it returns
  /// true, it has taken those events in the sink's place.
  std::function<bool(const RangeLog& log, uint32_t first, uint32_t count)> takeLog;

  [[nodiscard]] bool isCancelled() const { return cancelled != nullptr && *cancelled; }
  [[nodiscard]] uint32_t passesPerThread(const Launch& launch) const {
    return static_cast<uint32_t>(std::min<uint64_t>(passesPerBlock / launch.warpsPerBlock(), kNone - 1));
  }
};

/// Why the run of a launch ended. Recordings store these numbers.
enum class RunEnd : uint8_t {
  Finished,
  Stalled,     ///< A thread used up its loop iterations or its stack, which stopped the launch.
  Deadlocked,  ///< The remaining threads all wait for each other.
  LogFull,     ///< One block made more events than the GPU's log can hold.
  Cancelled,
};

/// What a device can say about a run, besides why it ended.
struct RunReport {
  Stall stall;                  ///< Why threads were stopped in a loop, if any were.
  uint32_t relievedBlocks = 0;  ///< How many blocks a GPU left to RunLimits::relief.
};

/// Runs kernels and logs their events. An invalid access is logged and skipped, and a skipped load gives zero.
class Device {
 public:
  virtual ~Device() = default;

  /// Runs a launch that is within CUDA's limits, and sends its events to `sink`. Changes the bytes of `memory`, but not
  /// the flags that say which are initialised.
  virtual RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                     EventSink& sink) = 0;
  /// Promises that each buffer of the next run differs only within its span from how this device last left it. A device
  /// with memory of its own then need not copy the rest. The spans are in the order of the map's buffers.
  virtual void expectChangesWithin(const std::vector<WrittenSpan>& /*spans*/) {}
  /// Returns where and when each block of the latest run ran. The result is empty unless a GPU ran the whole grid at
  /// once.
  virtual std::vector<BlockRun> takeBlockRuns() { return {}; }
  /// Describes the latest run.
  [[nodiscard]] virtual RunReport report() const { return {}; }
};

}  // namespace warpwalk
