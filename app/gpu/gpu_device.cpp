// Records a launch on a GPU. The instrumented kernel writes its events to a log of fixed size, so a large grid runs as
// several ranges of blocks, and the log is drained after each.
#include "gpu/gpu_device.hpp"

#include <algorithm>
#include <utility>

#include "gpu/drained_log.hpp"
#include "gpu/instrument.hpp"
#include "gpu/probe.hpp"
#include "trace/global_writes.hpp"
#include "trace/memory.hpp"

namespace warpwalk::gpu {
namespace {

constexpr size_t kCachedModules = 8;
/// The first range of blocks has about this many threads.
constexpr uint32_t kFirstRangeThreads = 1 << 18;
/// Later ranges are sized to fill one part in this many of the log. That leaves room for blocks that do more than the
/// earlier ones did.
constexpr uint64_t kLogShare = 8;
/// The log takes at most one part in this many of the GPU's free memory.
constexpr uint64_t kLogShareOfMemory = 4;
/// The driver reserves local memory for every thread that the card can hold, which rules out a deep call stack.
constexpr uint32_t kMostRecursiveLocalBytes = 16 << 10;

/// Notes which bytes of each buffer a launch has written.
class WriteWatch {
 public:
  WriteWatch(const Launch& launch, const MemoryMap& map)
      : spans(map.bufferIndices().size()), launch_(launch), map_(map) {}

  void consume(const RangeLog& batch) {
    for (const Event& event : batch.events()) {
      forEachGlobalWrite(batch, event, launch_.program.sites[event.site], [&](uint64_t address, WrittenSpan span) {
        spans.at(map_.slotOf(rangeOf(address))).add(span);
      });
    }
  }

  std::vector<WrittenSpan> spans;  ///< One for each buffer, in the order of the map's slots.

 private:
  const Launch& launch_;
  const MemoryMap& map_;
};

/// The instrumented kernel, ready for one launch. It owns the GPU memory that the probe needs for that launch alone.
class InstrumentedLaunch {
 public:
  InstrumentedLaunch(Driver& driver, const LoadedModule& module, const Launch& launch, const MemoryMap& map,
                     const ResidentMemory& memory, const DeviceBuffer& log)
      : driver_(driver),
        module_(module),
        launch_(launch),
        log_(log),
        windows_(driver, map.windows().size() * sizeof(HostWindow)),
        arguments_(driver, launch.arguments.size()),
        state_(driver, sizeof(ProbeState)) {
    driver.upload(windows_.address(), map.windows().data(), map.windows().size() * sizeof(HostWindow));
    driver.upload(arguments_.address(), launch.arguments.data(), launch.arguments.size());

    const ProbeControl control{.state = state_.as<ProbeState>(),
                               .log = log.as<uint64_t>(),
                               .logWords = logCapacity(),
                               .placements = memory.placements().as<Placement>(),
                               .rangeCount = map.placements().size(),
                               .windows = windows_.as<HostWindow>(),
                               .windowCount = map.windows().size(),
                               .buffers = memory.storage().as<uint8_t>(),
                               .arguments = arguments_.as<uint8_t>(),
                               .sharedBytes = launch.totalSharedBytes()};
    driver.upload(module.variable("probeControl"), &control, sizeof(control));
  }

  /// How many words the log can hold.
  [[nodiscard]] uint64_t logCapacity() const { return log_.size() / sizeof(uint64_t); }

  /// Runs `count` blocks from `firstBlock` on, with an empty log. Returns false if they hang.
  bool runRange(uint32_t firstBlock, uint32_t count, const RunLimits& limits) {
    driver_.clear(state_.address(), state_.size());
    const EntryParameters entry{arguments_.address(),
                                firstBlock,
                                launch_.grid,
                                launch_.sharedBytes,
                                limits.passesPerThread(launch_),
                                launch_.builtinOf(Builtin::GridWorkspace, {})};
    Bytes parameters(sizeof(entry));
    std::memcpy(parameters.data(), &entry, sizeof(entry));

    // The kernel is making progress for as long as it logs.
    const std::optional<double> time = driver_.launch(
        module_.function(kInstrumentedEntry), {count}, launch_.block, launch_.totalSharedBytes(), parameters,
        [this] { return fetchCursor(); }, launch_.cooperative);
    fetchCursor();
    return time.has_value();
  }

  /// Whether the latest range had more events than the log holds.
  [[nodiscard]] bool overflowed() const { return fetched_.cursor > logCapacity(); }

  /// How large a log the latest range would have needed.
  [[nodiscard]] uint64_t askedBytes() const { return fetched_.cursor * sizeof(uint64_t); }

  /// Whether a thread of the latest range gave up waiting for the grid or for a barrier object.
  [[nodiscard]] bool gaveUp() const { return fetched_.gaveUp != 0; }

  /// Replaces `words` with those events of the latest range that fitted into the log.
  void downloadLog(std::vector<uint64_t>& words) const {
    const uint64_t count = overflowed() ? ~fetched_.overflowAt : fetched_.cursor;
    if (count > words.capacity()) words = roomFor<uint64_t>(count + count / 4);
    words.resize(count);
    driver_.download(words.data(), log_.address(), words.size() * sizeof(uint64_t));
  }

 private:
  /// Updates the counters at the start of `fetched_`, and returns the number of words that have been asked for.
  uint64_t fetchCursor() {
    driver_.download(&fetched_, state_.address(), offsetof(ProbeState, discard));
    return fetched_.cursor;
  }

  Driver& driver_;
  const LoadedModule& module_;
  const Launch& launch_;
  const DeviceBuffer& log_;
  DeviceBuffer windows_;
  DeviceBuffer arguments_;
  DeviceBuffer state_;
  ProbeState fetched_{};  ///< The host's copy of `state_`.
};

bool needsDeepStack(const Program& program) {
  const auto guardsStack = [](const Site& site) { return site.operation.overflowsStack; };
  return program.localBytes > kMostRecursiveLocalBytes && std::ranges::any_of(program.sites, guardsStack);
}

}  // namespace

void GpuDevice::preload(const Program& program) { load(instrument(program, driver_.target())); }

const LoadedModule& GpuDevice::load(const std::string& ptx) {
  const auto known = std::ranges::find(modules_, ptx, &LoadedModule::ptx);
  if (known != modules_.end()) {
    modules_.splice(modules_.begin(), modules_, known);
  } else {
    modules_.emplace_front(driver_, ptx);
  }
  if (modules_.size() > kCachedModules) modules_.pop_back();
  return modules_.front();
}

RunEnd GpuDevice::handOver(const Launch& launch, const MemoryMap& map, MemoryImage& memory, RunLimits limits,
                           EventSink& sink, uint32_t firstBlock) {
  resident_.forget();
  blockRuns_.clear();

  Device& relief = *std::exchange(limits.relief, nullptr);
  limits.firstBlock = firstBlock;
  const RunEnd end = relief.run(launch, map, memory, limits, sink);
  report_ = {.stall = relief.report().stall, .relievedBlocks = launch.blockCount() - firstBlock};
  return end;
}

RunEnd GpuDevice::run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                      EventSink& sink) {
  const std::optional<std::vector<WrittenSpan>> changes = std::exchange(changes_, std::nullopt);
  report_ = {};
  if (limits.relief != nullptr && needsDeepStack(launch.program)) return handOver(launch, map, memory, limits, sink, 0);

  resident_.upload(map, memory, changes);
  const LoadedModule& module = load(instrument(launch.program, driver_.target()));
  // A cooperative launch runs in one piece. The instrumented kernel may not fit where the user's own does.
  if (launch.cooperative && limits.relief != nullptr &&
      launch.blockCount() > driver_.residentBlocks(module.function(kInstrumentedEntry), launch.threadsPerBlock(),
                                                   launch.totalSharedBytes())) {
    return handOver(launch, map, memory, limits, sink, 0);
  }

  if (!log_) log_.emplace(driver_, std::min(logBytes_, driver_.freeBytes() / kLogShareOfMemory));
  InstrumentedLaunch instrumented(driver_, module, launch, map, resident_, *log_);

  const DeviceBuffer& storage = resident_.storage();
  const DeviceBuffer& backup = resident_.backup();
  WriteWatch writes(launch, map);
  RangeLog log;
  RunEnd end = RunEnd::Finished;
  bool isTooLarge = false;
  uint64_t rangeBlocks = launch.cooperative ? launch.blockCount() : kFirstRangeThreads / launch.threadsPerBlock();
  for (uint32_t first = 0; first < launch.blockCount() && end == RunEnd::Finished;) {
    if (isTooLarge && first != 0) {
      resident_.download(map, memory, writes.spans);
      return handOver(launch, map, memory, limits, sink, first);
    }

    const auto count = static_cast<uint32_t>(std::clamp<uint64_t>(rangeBlocks, 1, launch.blockCount() - first));
    driver_.copy(backup.address(), storage.address(), storage.size());
    const bool ended = instrumented.runRange(first, count, limits);
    if (first == 0 && limits.relief != nullptr && !launch.cooperative) {
      isTooLarge = isTooLarge || instrumented.askedBytes() / count > limits.mostLogBytes / launch.blockCount();
    }

    // A range that logs too much is rolled back, and the launch goes on with a single block.
    if ((instrumented.overflowed() || isTooLarge) && ended && count > 1 && !launch.cooperative) {
      driver_.copy(storage.address(), backup.address(), storage.size());
      rangeBlocks = 1;
      continue;
    }

    // Where and when blocks ran says something only if the whole grid ran in one piece.
    blockRuns_.assign(count == launch.blockCount() ? count : 0, {});
    const bool mayHandOver = limits.relief != nullptr && ended;
    log.packed.events.clear();
    if (!mayHandOver || !instrumented.overflowed()) {
      instrumented.downloadLog(log.packed.words);
      findEvents(launch, log, blockRuns_);
    }

    // Only the interpreter can tell a long loop from an endless one, and it has no log to fill. The range is rolled
    // back, and left to it with the rest of the launch.
    const Site* stall = stallIn(launch.program, log);
    const bool stallsInLoop = stall != nullptr && !stall->operation.overflowsStack;
    if (mayHandOver && (instrumented.overflowed() || instrumented.gaveUp() || stallsInLoop)) {
      driver_.copy(storage.address(), backup.address(), storage.size());
      driver_.waitForCopies();
      resident_.download(map, memory, std::nullopt);
      return handOver(launch, map, memory, limits, sink, first);
    }

    if (stall != nullptr) {
      end = RunEnd::Stalled;
    } else if (instrumented.overflowed()) {
      end = RunEnd::LogFull;
    } else if (!ended || instrumented.gaveUp()) {
      end = RunEnd::Deadlocked;
    }

    writes.consume(log);
    const bool isTaken = end == RunEnd::Finished && !isTooLarge && limits.takeLog && limits.takeLog(log, first, count);
    if (!isTaken) deliver(launch, log, sink);
    first += count;
    if (end == RunEnd::Finished && first < launch.blockCount() && limits.isCancelled()) end = RunEnd::Cancelled;

    // The next range is sized by how much each block of this one logged.
    rangeBlocks = instrumented.logCapacity() / kLogShare * count / std::max<uint64_t>(log.packed.words.size(), 1);
  }

  // The log of a launch that was stopped does not have all its writes, so then every buffer is downloaded whole.
  if (end != RunEnd::Finished) blockRuns_.clear();
  resident_.download(map, memory, end == RunEnd::Finished ? std::optional(writes.spans) : std::nullopt);
  return end;
}

}  // namespace warpwalk::gpu
