#include "gpu/gpu_device.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "gpu/instrument.hpp"
#include "gpu/probe.hpp"
#include "trace/fragment_merger.hpp"
#include "trace/memory.hpp"

namespace warpwalk::gpu {
namespace {

constexpr size_t kCachedModules = 8;
constexpr uint32_t kFirstRangeThreads = 1 << 18;
/// Later ranges are sized to fill this part of the log, which leaves room for blocks that do more than the earlier.
constexpr uint64_t kLogShare = 8;

/// Notes which bytes of each buffer a launch has written.
class WriteWatch final : public EventSink {
 public:
  WriteWatch(const Launch& launch, const MemoryMap& map)
      : spans(map.bufferIndices().size()), launch_(launch), map_(map) {}

  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      const Site& site = launch_.program.sites[event.site];
      if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) continue;
      batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
        if (spaceOf(run.address()) != Space::Global) return;
        const auto first = static_cast<uint64_t>(offsetOf(run.address()));
        spans.at(map_.slotOf(rangeOf(run.address()))).add({first, first + run.bytes});
      });
    }
  }

  std::vector<WrittenSpan> spans;  ///< By the map's slot.

 private:
  const Launch& launch_;
  const MemoryMap& map_;
};

/// Passes a drained log on. Returns false if a thread was stopped, since what the others did after that means nothing.
/// Fills in `runs`, unless that is empty.
bool deliver(const Launch& launch, const std::vector<uint64_t>& log, EventSink& sink, std::vector<BlockRun>& runs) {
  uint32_t events = 0;
  FragmentMerger merger(launch, sink);
  bool stalled = false;
  for (size_t position = 0; position + kHeaderWords <= log.size() && !stalled;) {
    LogHeader header{};
    std::memcpy(&header, &log[position], sizeof(header));
    if (header.site >= launch.program.sites.size() || header.warp >= launch.warpsPerBlock() ||
        header.block >= launch.blockCount()) {
      fail("the GPU's log is damaged");
    }
    if (!runs.empty()) {
      BlockRun& run = runs[header.block];
      run = {header.multiprocessor, run.multiprocessor == kNone ? events : run.firstEvent, events};
      ++events;
    }
    const Site& site = launch.program.sites[header.site];
    const Event event{
        header.site,  header.block,  static_cast<uint16_t>(header.warp), static_cast<uint16_t>(site.columns),
        header.lanes, header.flagged};
    if (position + kHeaderWords + event.wordCount() > log.size() || (event.lanes & ~launch.lanesOf(event.warp)) != 0) {
      fail("the GPU's log is damaged");
    }
    stalled = site.kind == SiteKind::Stalled;
    if (stalled) merger.finish();
    merger.add(event, log.data() + position + kHeaderWords);
    position += kHeaderWords + event.wordCount();
  }
  merger.finish();
  return !stalled;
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

RunEnd GpuDevice::run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                      EventSink& sink) {
  const std::optional<std::vector<WrittenSpan>> changes = std::exchange(changes_, std::nullopt);
  resident_.upload(map, memory, changes);
  const LoadedModule& module = load(instrument(launch.program, driver_.target()));
  if (!log_) log_.emplace(driver_, std::min(logBytes_, driver_.freeBytes() / 4));
  const std::vector<Placement>& placements = map.placements();
  const DeviceBuffer& storage = resident_.storage();
  const DeviceBuffer& backup = resident_.backup();
  const DeviceBuffer windows(driver_, map.windows().size() * sizeof(HostWindow));
  const DeviceBuffer arguments(driver_, launch.arguments.size());
  const DeviceBuffer state(driver_, sizeof(ProbeState));
  driver_.upload(windows.address(), map.windows().data(), map.windows().size() * sizeof(HostWindow));
  driver_.upload(arguments.address(), launch.arguments.data(), launch.arguments.size());
  const ProbeControl control{state.as<ProbeState>(),
                             log_->as<uint64_t>(),
                             log_->size() / sizeof(uint64_t),
                             resident_.placements().as<Placement>(),
                             placements.size(),
                             windows.as<HostWindow>(),
                             map.windows().size(),
                             storage.as<uint8_t>(),
                             arguments.as<uint8_t>(),
                             launch.totalSharedBytes()};
  driver_.upload(module.variable("probeControl"), &control, sizeof(control));

  ProbeState reached{};
  const auto wordsAskedFor = [&] {
    driver_.download(&reached, state.address(), offsetof(ProbeState, bin));
    return reached.cursor;
  };
  WriteWatch writes(launch, map);
  EventFan sinks({&sink, &writes});
  RunEnd end = RunEnd::Finished;
  std::vector<uint64_t> log;
  uint64_t range = kFirstRangeThreads / launch.threadsPerBlock();
  for (uint32_t first = 0; first < launch.blockCount() && end == RunEnd::Finished;) {
    const auto count = static_cast<uint32_t>(std::clamp<uint64_t>(range, 1, launch.blockCount() - first));
    driver_.copy(backup.address(), storage.address(), storage.size());
    driver_.clear(state.address(), state.size());
    const EntryParameters entry{arguments.address(), first, launch.grid, launch.sharedBytes,
                                limits.passesPerThread(launch)};
    Bytes parameters(sizeof(entry));
    std::memcpy(parameters.data(), &entry, sizeof(entry));
    const bool ended = driver_
                           .launch(module.function(kInstrumentedEntry), {count}, launch.block,
                                   launch.totalSharedBytes(), parameters, wordsAskedFor)
                           .has_value();

    const bool overflowed = wordsAskedFor() > control.logWords;
    if (overflowed && ended && count > 1) {
      driver_.copy(storage.address(), backup.address(), storage.size());
      range = 1;
      continue;
    }
    log.resize(overflowed ? ~reached.refused : reached.cursor);
    driver_.download(log.data(), log_->address(), log.size() * sizeof(uint64_t));
    blockRuns_.assign(count == launch.blockCount() ? count : 0, {});
    end = !deliver(launch, log, sinks, blockRuns_) ? RunEnd::Stalled
          : overflowed                             ? RunEnd::LogFull
          : ended                                  ? RunEnd::Finished
                                                   : RunEnd::Deadlocked;
    first += count;
    if (end == RunEnd::Finished && first < launch.blockCount() && limits.isCancelled()) end = RunEnd::Cancelled;
    range = control.logWords / kLogShare * count / std::max<uint64_t>(log.size(), 1);
  }
  if (end != RunEnd::Finished) blockRuns_.clear();
  // The log of a launch that was stopped does not have all its writes.
  resident_.download(map, memory, end == RunEnd::Finished ? std::optional(writes.spans) : std::nullopt);
  return end;
}

}  // namespace warpwalk::gpu
