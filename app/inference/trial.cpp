#include "inference/trial.hpp"

#include "analysis/checks/launch_limits.hpp"
#include "analysis/launch_analysis.hpp"
#include "cpu/cpu_device.hpp"
#include "trace/memory.hpp"

namespace warpwalk::inference {
namespace {

/// Accesses beyond a stand-in are skipped but logged, so it need not be large.
constexpr const char* kStandInLength = "512";
/// An index beyond this is a wrapped negative one, and says nothing about a length.
constexpr int64_t kLongestReach = int64_t{1} << 24;
constexpr uint64_t kTrialPasses = 1 << 16;

class ReachWatcher final : public EventSink {
 public:
  ReachWatcher(const Launch& launch, const MemoryMap& map) : launch_(launch), map_(map) {}

  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      const Site& site = launch_.program.sites[event.site];
      if (!site.isAccess()) continue;
      batch.forEachLane(event, [&](uint32_t, const uint64_t* words) { note(site, words[kAddressColumn]); });
    }
  }

  [[nodiscard]] Reach reachOf(Space space, uint32_t index) { return watched_[rangeOf(space, index)].reach; }

 private:
  struct Watched {
    Reach reach;
    std::vector<bool> written;
  };

  void note(const Site& site, uint64_t address) {
    const Array* array = map_.arrayAt(address);
    if (array == nullptr) return;
    const int64_t first = array->elementAt(offsetOf(address));
    const int64_t end = array->elementAt(offsetOf(address) + site.bytes - 1) + 1;
    if (first < 0 || end > kLongestReach) return;
    auto& [reach, written] = watched_[rangeOf(address)];
    reach.length = std::max<uint64_t>(reach.length, end);
    if (site.kind == SiteKind::Load) reach.read = true;
    if (site.kind == SiteKind::Atomic) reach.atomic = site.text;
    if (site.kind != SiteKind::Store) return;
    reach.writtenLength = std::max<uint64_t>(reach.writtenLength, end);
    written.resize(reach.writtenLength);
    for (int64_t element = first; element < end; ++element) {
      reach.writtenCount += written[element] ? 0 : 1;
      written[element] = true;
    }
  }

  const Launch& launch_;
  const MemoryMap& map_;
  std::map<uint64_t, Watched> watched_;
};

}  // namespace

Trial runTrial(lesson::LaunchFile file, const setup::Build& build, uint32_t launch) {
  for (const setup::BufferUse& use : setup::buffersOf(file, build)) {
    if (use.variable != nullptr) continue;
    lesson::BufferSpec& spec = file.buffers[use.array.name];
    if (spec.shape.empty()) spec.shape = {kStandInLength};
    if (!spec.fill) spec.fill = lesson::Fill::Random;
  }
  const Program& program = build.programs[launch];
  std::string& shared = file.launches[launch].formulas.shared;
  if (shared.empty()) {
    shared =
        std::to_string(analysis::kMostSharedBytes - std::min(program.staticSharedBytes, analysis::kMostSharedBytes));
  }

  Recording recording = setup::setUp(file, build);
  LaunchRecord& record = recording.launches[launch];
  const MemoryMap map(record.launch, recording.kernels().buffers);
  ReachWatcher watcher(record.launch, map);
  cpu::CpuDevice device;
  std::vector<Finding> findings;
  for (uint32_t i = 0; i <= launch; ++i) {
    findings =
        analysis::runChecked(device, recording.launches[i], recording.kernels().buffers, recording.kernels().memory[0],
                             {.limits = {kTrialPasses},
                              .listener = i == launch ? &watcher : nullptr,
                              .checksCooperation = false,
                              .sizeLimits = build.limits});
  }

  Trial trial{.names = lesson::namesOf(recording.settings, &record.launch)};
  for (uint32_t i = 0; i < recording.kernels().buffers.size(); ++i) {
    const Reach reach = trial.buffers[recording.kernels().buffers[i].name] =
        watcher.reachOf(recording.kernels().buffers[i].space, i);
    if (!reach.read && reach.writtenCount < reach.writtenLength) ++trial.misfits;
  }
  for (uint32_t i = 0; i < program.sharedArrays.size(); ++i) {
    const Reach reach = watcher.reachOf(Space::Shared, i);
    if (program.sharedArrays[i].dynamic) trial.dynamicShared = reach;
    if (reach.length == 0) ++trial.misfits;
  }
  for (const Finding& finding : findings) {
    if (!finding.isError() || trial.buffers.contains(finding.array)) continue;
    trial.misfits += finding.kind == FindingKind::InvalidLaunch ? 100 : 2 * (1 + size32(finding.otherArrays));
  }
  return trial;
}

}  // namespace warpwalk::inference
