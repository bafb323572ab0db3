#include "inference/trial.hpp"

#include <algorithm>
#include <bit>

#include "analysis/checks/launch_limits.hpp"
#include "base/error.hpp"
#include "cpu/cpu_device.hpp"
#include "trace/memory.hpp"

namespace warpwalk::inference {
namespace {

/// The work for all of a launch's trials, and for one of them. The unit is one operation of the interpreter.
constexpr uint64_t kBudget = 40'000'000;
constexpr uint64_t kMostWorkOfTrial = 6'000'000;
/// The work for an event, and for each element that a lane accesses.
constexpr uint64_t kWorkOfEvent = 8;
constexpr uint64_t kWorkOfElement = 2;
/// Only a backstop, for work that the count misses. The budget is normally used up long before.
constexpr std::chrono::seconds kLongestSearch{30};
/// The length of every buffer in a trial. Accesses beyond it are skipped but logged, so it can be short.
constexpr uint64_t kStandInLength = 1024;
/// Indices that are skipped read as 0, which would spoil a search or a row's length.
constexpr uint64_t kIndexStandInLength = 8192;
/// Single elements are watched only up to this index.
constexpr uint64_t kMostWatchedElements = 1 << 20;
/// An index beyond this is a wrapped negative one, and says nothing about a length.
constexpr int64_t kLongestReach = int64_t{1} << 30;
/// A launch with more threads than this is sampled.
constexpr uint64_t kMostThreadsOfWholeTrial = 1 << 15;

/// Fills in a Trial from the events of a launch.
class TrialWatcher final : public EventSink {
 public:
  TrialWatcher(const Launch& launch, const MemoryMap& map)
      : launch_(launch), map_(map), watched_(map.ranges().size()), busy_(launch.warpsPerBlock()) {}

  uint64_t work = 0;  ///< What the events so far have cost.

  void consume(const EventLog& batch) override {
    work += kWorkOfEvent * batch.events.size();
    for (const Event& event : batch.events) {
      const Site& site = launch_.program.sites[event.site];
      trapped_ = trapped_ || site.kind == SiteKind::Trap;
      if (!site.isAccess()) continue;
      busy_[event.warp] |= event.lanes;
      const uint32_t firstThread = event.block * launch_.threadsPerBlock() + event.warp * kWarpSize;
      uint64_t previous = 0;
      batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
        const bool repeatsRead = site.kind == SiteKind::Load && words[kAddressColumn] == previous;
        previous = words[kAddressColumn];
        misaligns_ = misaligns_ || (std::has_single_bit(site.bytes) && previous % site.bytes != 0);
        if (repeatsRead) return;
        work += kWorkOfElement * std::max(site.bytes / 4, 1U);
        note(site, previous, firstThread + lane);
      });

      if (site.kind == SiteKind::Load || spaceOf(previous) != Space::Global) continue;
      const Dim3 at = launch_.grid.pointAt(event.block);
      storing_ = {std::max(storing_.x, at.x + 1), std::max(storing_.y, at.y + 1), std::max(storing_.z, at.z + 1)};
    }
  }

  void describe(const std::vector<Array>& buffers, Trial& trial) const {
    const auto reachOf = [&](Space space, uint32_t index) {
      const uint64_t range = rangeOf(space, index);
      return map_.arrayInRange(range) != nullptr ? watched_[map_.slotOf(range)].reach : Reach{};
    };
    for (uint32_t i = 0; i < buffers.size(); ++i) trial.buffers[buffers[i].name] = reachOf(buffers[i].space, i);
    for (uint32_t i = 0; i < launch_.program.sharedArrays.size(); ++i) {
      trial.shared.push_back(reachOf(Space::Shared, i));
    }

    uint32_t busyThreads = 0;
    for (const LaneMask lanes : busy_) busyThreads += laneCount(lanes);
    trial.idleShare = 1 - shareOf(busyThreads, launch_.threadsPerBlock());
    trial.storingGrid = storing_;
    trial.overrunsLocal = overrunsLocal_;
    trial.misaligns = misaligns_;
    if (trapped_) trial.end = Trial::End::Failed;
  }

 private:
  /// An element's state is one of these, or else the number of the thread that stored to it plus kFirstWriter.
  static constexpr uint32_t kUntouched = 0;
  static constexpr uint32_t kOnlyRead = 1;
  static constexpr uint32_t kFirstWriter = 2;

  struct Watched {
    Reach reach;
    std::vector<uint32_t> states;
  };

  void note(const Site& site, uint64_t address, uint32_t thread) {
    const Array* array = map_.arrayAt(address);
    if (array == nullptr) return;
    // Only invalid accesses to local memory are logged.
    overrunsLocal_ = overrunsLocal_ || array->space == Space::Local;

    auto& [reach, states] = watched_[map_.slotOf(rangeOf(address))];
    const int64_t first = array->elementAt(offsetOf(address));
    const int64_t end =
        site.bytes <= array->element.size ? first + 1 : array->elementAt(offsetOf(address) + site.bytes - 1) + 1;
    if (first < 0 || end > kLongestReach) {
      reach.underruns = true;
      return;
    }

    reach.first = reach.length == 0 ? first : std::min<uint64_t>(reach.first, first);
    reach.length = std::max<uint64_t>(reach.length, end);
    reach.read = reach.read || site.kind == SiteKind::Load;
    reach.readsFirst = reach.readsFirst || (reach.read && !reach.changed());
    reach.stored = reach.stored || site.kind == SiteKind::Store;
    if (site.kind == SiteKind::Atomic) reach.atomic = site.text;
    if (static_cast<uint64_t>(end) > kMostWatchedElements) return;

    if (states.size() < static_cast<size_t>(end)) states.resize(end);
    for (int64_t element = first; element < end; ++element) {
      uint32_t& state = states[element];
      reach.touchedCount += state == kUntouched ? 1 : 0;
      if (site.kind == SiteKind::Load) {
        state = std::max<uint32_t>(state, kOnlyRead);
        continue;
      }
      reach.writtenCount += state < kFirstWriter ? 1 : 0;
      const bool isWhole = site.kind == SiteKind::Store && site.bytes >= array->element.size;
      reach.overwrites = reach.overwrites || (isWhole && state >= kFirstWriter && state != thread + kFirstWriter);
      state = thread + kFirstWriter;
    }
  }

  const Launch& launch_;
  const MemoryMap& map_;
  std::vector<Watched> watched_;  ///< By the array's slot.
  std::vector<LaneMask> busy_;    ///< For each warp of a block, the lanes that have made an access in any block.
  Dim3 storing_{0, 0, 0};
  bool trapped_ = false;
  bool overrunsLocal_ = false;
  bool misaligns_ = false;
};

/// Runs a launch, or the two ends of a large one, until the watcher's work passes `mostWork`. The interpreter's
/// operations are added to that work.
Trial::End runWatched(const Launch& launch, const MemoryMap& map, MemoryImage& memory, TrialWatcher& watcher,
                      uint64_t mostWork) {
  cpu::CpuDevice device([&](uint64_t operations) { return watcher.work + operations > mostWork; });
  // The work ends a loop long before its passes would, and examining a loop is work that cannot be counted.
  RunLimits limits{.passesPerBlock = UINT64_MAX};
  const bool isSampled = launch.threadCount() > kMostThreadsOfWholeTrial && launch.blockCount() > 2;
  if (isSampled) limits.firstBlock = launch.blockCount() - 2;

  const RunEnd end = device.run(launch, map, memory, limits, watcher);
  watcher.work += device.operations();
  if (end == RunEnd::Cancelled) return Trial::End::CutShort;
  if (end != RunEnd::Finished) return Trial::End::Failed;
  if (!isSampled) return Trial::End::Whole;

  // The first blocks get as much work as the last ones took.
  mostWork = std::min(mostWork, 2 * watcher.work);
  limits.firstBlock = 0;
  device.run(launch, map, memory, limits, watcher);
  watcher.work += device.operations();
  return Trial::End::Sampled;
}

/// The work of laying out a launch and decoding its kernel.
uint64_t setUpWorkOf(const Recording& recording) {
  constexpr uint64_t kWorkOfInstruction = 100;
  uint64_t work = 0;
  for (const Array& buffer : recording.kernels().buffers) work += buffer.bytes;
  for (const LaunchRecord& record : recording.launches) {
    work += kWorkOfInstruction * record.launch.program.instructions.size();
  }
  return work;
}

/// The work of giving the blocks that run their registers, stacks and shared memory.
uint64_t startWorkOf(const Launch& launch) {
  constexpr uint64_t kBytesPerUnit = 256;
  const uint64_t threads = std::min<uint64_t>(launch.threadCount(), kMostThreadsOfWholeTrial);
  const uint64_t blocks = divideRoundingUp<uint64_t>(threads, launch.threadsPerBlock());
  return (threads * launch.program.localBytes + blocks * launch.totalSharedBytes()) / kBytesPerUnit;
}

}  // namespace

Trials::Trials(const lesson::LaunchFile& file, const setup::Build& build, uint32_t launch,
               const std::vector<DataKind>& kinds, const lesson::Names& given)
    : build_(build), launch_(launch) {
  // The other launches do not run, so every buffer gets contents, and every parameter a value.
  file_.parameters = file.parameters;
  file_.launches = file.launches;
  for (lesson::LaunchSpec& spec : file_.launches) spec.formulas = {};
  for (const auto& [name, type] : setup::scalarsOf(file, build)) {
    file_.parameters.try_emplace(name, lesson::ParameterSpec{"1"});
  }

  for (const setup::BufferUse& use : setup::buffersOf(file, build)) {
    if (use.variable == nullptr) {
      file_.buffers[use.array.name] = {.shape = {fmt::to_string(kStandInLength)}, .fill = lesson::Fill::Random};
    }
  }
  useKinds(kinds, given);
}

void Trials::useKinds(const std::vector<DataKind>& kinds, const lesson::Names& given) {
  const Program& program = build_.programs[launch_];
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (program.parameters[i].type != Scalar::Pointer || !kinds[i].fill) continue;
    lesson::BufferSpec& spec = file_.buffers[file_.launches[launch_].argumentFor(program.parameters[i].name)];
    applyKind(kinds[i], program.parameters[i].pointee.fields[0].type, given, spec);
    if (spec.fill == lesson::Fill::Sorted || spec.fill == lesson::Fill::Offsets) {
      spec.shape = {fmt::to_string(kIndexStandInLength)};
    }
    if (spec.fill != lesson::Fill::Offsets) spec.limit = kinds[i].limit;
  }
}

double Trials::spentShare() const { return shareOf(spent_, kBudget); }

Trial Trials::run(const Proposal& proposal) {
  const Program& program = build_.programs[launch_];
  Trial trial{.names = proposal.values, .shared = std::vector<Reach>(program.sharedArrays.size())};
  if (std::chrono::steady_clock::now() - start_ > kLongestSearch) spent_ = kBudget;
  if (spent_ >= kBudget) {
    trial.end = Trial::End::CutShort;
    return trial;
  }

  for (auto& [name, parameter] : file_.parameters) {
    if (proposal.values.contains(name)) parameter.value = fmt::to_string(proposal.values.at(name));
  }
  const auto [x, y, z] = proposal.block;
  const bool isDynamic = std::ranges::any_of(program.sharedArrays, &Array::dynamic);
  const uint32_t room = analysis::kMostSharedBytes - std::min(program.staticSharedBytes, analysis::kMostSharedBytes);
  file_.launches[launch_].formulas = {.grid = {proposal.grid.begin(), proposal.grid.end()},
                                      .block = {fmt::to_string(x), fmt::to_string(y), fmt::to_string(z)},
                                      .shared = fmt::to_string(isDynamic ? room : 0)};

  // A proposal whose formulas do not work out is merely a bad one. A mistake of the user's is reported by the real run.
  std::optional<Recording> recording;
  try {
    recording = setup::setUp(file_, build_);
  } catch (const Error&) {
    return trial;
  }
  spent_ += setUpWorkOf(*recording);
  LaunchRecord& record = recording->launches[launch_];
  trial.names = lesson::namesOf(recording->settings, &record.launch);
  if (analysis::checkLaunchLimits(record)) return trial;

  const std::vector<Array>& buffers = recording->kernels().buffers;
  const MemoryMap map(record.launch, buffers);
  TrialWatcher watcher(record.launch, map);
  watcher.work = startWorkOf(record.launch);
  const uint64_t mostWork = std::min(kMostWorkOfTrial, kBudget - std::min(spent_, kBudget));
  trial.end = runWatched(record.launch, map, recording->kernels().memory[0], watcher, mostWork);
  trial.shared.clear();
  watcher.describe(buffers, trial);
  spent_ += watcher.work;
  return trial;
}

}  // namespace warpwalk::inference
