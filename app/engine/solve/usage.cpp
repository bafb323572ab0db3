#include "engine/solve/usage.hpp"

#include <algorithm>

#include "inference/whole_tiles.hpp"

namespace warpwalk::engine {
namespace {

/// Follows one buffer through a trial, in the order in which things happened.
class BufferFollower {
 public:
  explicit BufferFollower(const Array& buffer) : buffer_(buffer), written_(buffer.length()) {}

  /// Notes an access to the bytes from `first` to `end`.
  void touch(uint64_t first, uint64_t end, bool reads, bool writes) {
    const uint64_t size = buffer_.element.size;
    for (uint64_t element = first / size; element * size < end && element < written_.size(); ++element) {
      if (reads && !written_[element]) {
        usage.readsInitialValues = true;
        usage.addsAtomically = usage.addsAtomically || writes;
      }
      if (writes) written_[element] = true;
    }
    extend(end, writes);
  }

  /// Notes that something was touched just before this offset.
  void extend(uint64_t end, bool writes) {
    const auto elements = static_cast<int64_t>(divideRoundingUp<uint64_t>(end, buffer_.element.size));
    usage.reach = std::max(usage.reach, elements);
    usage.written = usage.written || writes;
  }

  /// Notes the accesses of a launch whose events were kept.
  void follow(const LaunchRecord& record) {
    const std::vector<Array>& buffers = record.hosted->buffers;
    const auto own = std::ranges::find_if(
        buffers, [&](const Array& each) { return each.name == buffer_.name && each.bytes == buffer_.bytes; });
    if (own == buffers.end()) return;
    const uint64_t range = rangeOf(baseOf(Space::Global, static_cast<uint32_t>(own - buffers.begin())));

    samples_.clear();
    for (const Event& event : record.log.events) {
      const Site& site = record.launch.program.sites[event.site];
      if (!site.isAccess()) continue;
      record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
        if (rangeOf(words[kAddressColumn]) != range || hasLane(event.flagged, lane)) return;
        const int64_t offset = offsetOf(words[kAddressColumn]);
        touch(offset, offset + site.bytes, site.kind != SiteKind::Store, site.kind != SiteKind::Load);
        sample(record.launch, event.site, event.threadOf(lane), offset / buffer_.element.size);
      });
    }
    noteStrides();
  }

  BufferUsage usage;

 private:
  /// Keeps the first few elements that a site touches in the first thread, and the first in each of its neighbours.
  void sample(const Launch& launch, uint32_t site, ThreadId id, int64_t element) {
    constexpr size_t kMostPasses = 8;
    const bool isFirst = id.block == 0 && id.thread == 0;
    const bool isNeighbour = (id.block == 0 && (id.thread == 1 || id.thread == launch.block.x)) ||
                             (id.thread == 0 && (id.block == 1 || id.block == launch.grid.x));
    if (!isFirst && !isNeighbour) return;
    std::vector<int64_t>& elements = samples_[site][{id.block, id.thread}];
    if (elements.size() < (isFirst ? kMostPasses : 1)) elements.push_back(element);
  }

  void noteStrides() {
    for (const auto& [site, threads] : samples_) {
      const int64_t origin = threads.begin()->second[0];
      for (const auto& [thread, elements] : threads) {
        for (const int64_t element : elements) usage.strides.insert(std::abs(element - origin));
      }
    }
  }

  const Array& buffer_;
  std::vector<bool> written_;
  /// By the site, and then by the block and the thread.
  std::map<uint32_t, std::map<std::pair<uint32_t, uint32_t>, std::vector<int64_t>>> samples_;
};

BufferUsage usageOf(const Recording& recording, size_t index) {
  const KernelRun& call = *recording.solveCall;
  const ProgramTimeline& timeline = recording.program().timeline;
  BufferFollower follower(call.buffers[index]);

  std::set<uint32_t> followed;
  for (const TimelineItem& item : timeline.items) {
    if (item.kind == TimelineItem::Kind::Allocate || item.kind == TimelineItem::Kind::Free) continue;
    const bool hasEvents = item.launch != kNone && recording.launches[item.launch].isKept();
    if (hasEvents && followed.insert(item.launch).second) follower.follow(recording.launches[item.launch]);

    // The timeline knows only the first and the last byte, but it has the copies, and every repeat of a launch.
    for (const BufferUse& use : item.uses) {
      if (timeline.buffers[use.buffer].name != call.buffers[index].name) continue;
      if (hasEvents) {
        follower.extend(use.end, use.writes);
      } else {
        follower.touch(use.first, use.end, !use.writes, use.writes);
      }
    }
  }

  // What host code writes to the host's memory shows only in the contents.
  const Contents& before = call.memory[0][index];
  const Contents& after = call.memory[1][index];
  for (size_t end = after.bytes.size(); end > 0; --end) {
    if (!after.defined.has(end - 1) || after.bytes[end - 1] == before.bytes[end - 1]) continue;
    follower.extend(end, true);
    break;
  }
  return follower.usage;
}

}  // namespace

SolveTrial usageIn(const Recording& recording) {
  SolveTrial trial{.names = lesson::namesOf(recording.settings),
                   .hasErrors = recording.hasErrors(),
                   .finished = recording.program().end == ProgramRun::End::Exited};
  const std::vector<Array>& buffers = recording.solveCall->buffers;
  for (size_t index = 0; index < buffers.size(); ++index) {
    trial.buffers[buffers[index].name] = usageOf(recording, index);
  }

  for (const LaunchRecord& record : recording.launches) {
    trial.largestBlock = std::max(trial.largestBlock, record.launch.block.volume());
    trial.largestGrid = std::max(trial.largestGrid, record.launch.grid.volume());
    if (record.launch.block.rank() > 1 || record.launch.grid.rank() > 1) trial.hasOnlyRowBlocks = false;
    trial.laneSteps += record.cost.laneSteps * record.hosted->repeats;
  }

  std::set<std::string> kernels;
  for (const LaunchRecord& record : recording.launches) {
    if (!record.isKept() || !kernels.insert(record.launch.program.symbol).second) continue;
    const inference::TileHabit habit = inference::tileHabitOf(record.launch.program);
    trial.hasGuards = trial.hasGuards || habit == inference::TileHabit::Guarded;
    trial.loopsOverTiles = trial.loopsOverTiles || habit == inference::TileHabit::WholeTiles;
  }
  return trial;
}

}  // namespace warpwalk::engine
