#include "cpu/loops/loop_judge.hpp"

#include <span>

#include "trace/device/limits.hpp"

namespace warpwalk::cpu {
namespace {

/// The first thread that is judged is followed for long enough to see a 16-bit counter come round.
constexpr uint64_t kMostLeaderSteps = 1 << 22;
/// A forecast also takes no more than this many steps for each pass that a block may make.
constexpr uint64_t kStepsPerAllowedPass = 2;
constexpr uint64_t kOtherLaneSteps = 1 << 14;
/// A loop that is not known to end gets only one part in this many of the extra passes, since it may well be endless.
constexpr uint64_t kDoubtfulShare = 8;

constexpr uint32_t kMostWatchedTurns = 2048;
constexpr uint64_t kMostWatchedBytes = 64 * kMiB;

Stall::Cause causeOf(Forecast::Fate fate) {
  if (fate == Forecast::Fate::RunsAway) return Stall::Cause::RunsAway;
  return fate == Forecast::Fate::LeavesArray ? Stall::Cause::LeavesArray : Stall::Cause::Repeats;
}

template <class T>
std::span<const uint8_t> rawBytesOf(const T* items, size_t count) {
  return {reinterpret_cast<const uint8_t*>(items), count * sizeof(T)};
}

}  // namespace

LoopJudge::LoopJudge(Machine& machine, const RunLimits& limits, const Residents& residents)
    : machine_(machine), limits_(limits), residents_(residents) {}

void LoopJudge::reset() {
  machine_.passLimit = limits_.passesPerThread(machine_.launch);
  watched_ = nullptr;
}

LoopJudge::Outlook LoopJudge::outlookOf(WarpRunner& warp, uint32_t lane, uint32_t pc, uint64_t mostSteps) {
  Outlook outlook;
  for (const LoopSlice& slice : slices_) {
    if (!slice.holds(machine_.code.operations[pc].instruction)) continue;
    const Forecast forecast = forecaster_->forecast(slice, warp, lane, pc, mostSteps);

    // In a loop with no synchronisation, another thread's write to what this one reads would be a race.
    const bool needsOthers = forecast.reads != 0 && (slice.polls || slice.meetsOthers);
    if (forecast.isEndless() && (outlook.endless == nullptr || !needsOthers)) {
      outlook.endless = &slice;
      outlook.forecast = forecast;
      outlook.needsOthers = needsOthers;
      if (!needsOthers) break;
    }

    if (forecast.fate != Forecast::Fate::Ends || needsOthers) {
      if (outlook.doubtful == nullptr) outlook.doubtful = &slice;
    } else if (forecast.passes >= outlook.passesLeft) {
      outlook.longest = &slice;
      outlook.passesLeft = forecast.passes;
    }
  }
  return outlook;
}

LaneMask LoopJudge::judge(Block& block, WarpRunner& warp, uint32_t pc, LaneMask running, LaneMask exhausted) {
  // The limit stays at zero until it is the turn of the block that repeats itself.
  if (repeating_ != nullptr && &block != repeating_) return 0;

  if (!forecaster_) {
    forecaster_.emplace(machine_);
    slices_ = sliceLoops(machine_.launch, machine_.map);
  }

  const uint32_t leader = firstLane(exhausted);
  const uint64_t leaderSteps =
      std::max(std::min(limits_.passesPerBlock, kMostLeaderSteps / kStepsPerAllowedPass) * kStepsPerAllowedPass,
               kOtherLaneSteps);
  const Outlook outlook = outlookOf(warp, leader, pc, leaderSteps);
  const LoopSlice* suspect = outlook.doubtful != nullptr ? outlook.doubtful : outlook.longest;
  stall_ = {.loop = suspect != nullptr ? suspect->loop : kNone,
            .passesMade = warp.passesOf(leader),
            .passesLeft = outlook.passesLeft,
            .residentBlocks = size32(residents_.blocks)};

  // Stop the threads that cannot leave a loop, whatever the others do.
  LaneMask endless = 0;
  for (const uint32_t lane : Lanes{exhausted}) {
    const Outlook own = lane == leader ? outlook : outlookOf(warp, lane, pc, kOtherLaneSteps);
    // The other lanes are followed less far than the first, and share its fate unless they are seen to get out.
    if (endless != 0 && own.doubtful != nullptr && own.doubtful->loop == stall_.loop) endless |= laneBit(lane);
    if (own.endless == nullptr || own.needsOthers) continue;
    if (endless == 0) stall_ = {.cause = causeOf(own.forecast.fate), .loop = own.endless->loop};
    if (own.endless->loop == stall_.loop) endless |= laneBit(lane);
  }
  if (endless != 0) return endless;

  // Blocks that have not started can end a wait, but only one that polls.
  const bool polls = outlook.endless != nullptr && outlook.endless->polls;
  const bool awaitsBlocks = polls && residents_.unstarted != 0;
  Help help = Help::Doubtful;
  if (outlook.endless != nullptr) {
    help = awaitsBlocks && !residents_.isFull ? Help::Likely : findHelp(warp, {pc, running});
  }
  if (help == Help::None) {
    stall_.cause = polls ? Stall::Cause::Waits : causeOf(outlook.forecast.fate);
    if (awaitsBlocks) stall_.cause = Stall::Cause::WaitsForBlocks;
    stall_.loop = outlook.endless->loop;
    return exhausted;
  }

  if (&block == repeating_) {
    stall_.cause = Stall::Cause::Repeats;
    return exhausted;
  }

  // A thread that polls may have to wait for as long as another one works.
  const bool isDoubtful = outlook.doubtful != nullptr && !(polls && help == Help::Likely);
  if (!extendLimit(isDoubtful)) return exhausted;
  if (outlook.doubtful != nullptr) watch(block);
  return 0;
}

LoopJudge::Help LoopJudge::findHelp(const WarpRunner& runningWarp, const WarpRunner::Position& running) {
  ArraySet reads = 0;
  ArraySet writes = 0;
  bool releasesOthers = false;
  const auto areStuck = [&](WarpRunner& warp, bool blocked) {
    std::vector<WarpRunner::Position> positions = warp.positions();
    if (&warp == &runningWarp) positions.push_back(running);
    for (const WarpRunner::Position& position : positions) {
      for (const uint32_t lane : Lanes{position.blocked == blocked ? position.lanes : 0}) {
        const Outlook outlook = outlookOf(warp, lane, position.pc, kOtherLaneSteps);
        if (outlook.endless == nullptr) return false;
        if (outlook.needsOthers) reads |= outlook.forecast.reads;
        writes |= outlook.forecast.writes;
        releasesOthers = releasesOthers || outlook.endless->meetsOthers;
      }
    }
    return true;
  };

  // Threads at a barrier or in a warp function stay there, unless the others' loops have one too. In a
  // cooperative launch, those others may be in any block.
  for (const std::unique_ptr<Block>& block : residents_.blocks) {
    releasesOthers = machine_.launch.cooperative;
    if (block->finished() && residents_.unstarted != 0) return Help::Likely;
    for (const bool blocked : {false, true}) {
      if (blocked && !releasesOthers) continue;
      for (WarpRunner& warp : block->warps) {
        if (!areStuck(warp, blocked)) return Help::Likely;
      }
    }
  }
  return (reads & writes) == 0 ? Help::None : Help::Doubtful;
}

bool LoopJudge::extendLimit(bool isDoubtful) {
  RunLimits extended = limits_;
  extended.passesPerBlock += limits_.extraPasses / (isDoubtful ? kDoubtfulShare : 1);
  const uint64_t most = extended.passesPerThread(machine_.launch);
  if (stall_.passesMade + stall_.passesLeft > most) return false;

  machine_.passLimit = static_cast<uint32_t>(std::min(2 * stall_.passesMade, most));
  return true;
}

template <class Visit>
bool LoopJudge::visitState(Block& block, Visit visit) {
  if (!visit(rawBytesOf(&machine_.clock, 1)) || !visit(block.shared)) return false;

  const size_t localBytes = size_t{kWarpSize} * machine_.launch.program.localBytes;
  for (WarpRunner& warp : block.warps) {
    // Of two groups that can run, one may not have had a turn in between.
    const std::vector<WarpRunner::Position> positions = warp.positions();
    if (std::ranges::count(positions, false, &WarpRunner::Position::blocked) > 1) return false;

    std::vector<uint32_t> places{size32(positions)};
    for (const auto& [pc, lanes, blocked] : positions) places.insert(places.end(), {pc, lanes, blocked ? 1U : 0U});
    if (!visit(rawBytesOf(places.data(), places.size())) ||
        !visit(rawBytesOf(warp.state().rows(), machine_.code.rowCount)) ||
        !visit(rawBytesOf(warp.state().localMemory(0), localBytes))) {
      return false;
    }
  }

  return std::ranges::all_of(machine_.map.bufferIndices(),
                             [&](uint32_t index) { return visit(machine_.memory[index].bytes); });
}

void LoopJudge::watch(Block& block) {
  const bool isAlone = residents_.blocks.size() == 1 && residents_.unstarted == 0;
  const bool isIndependent =
      !machine_.launch.cooperative && std::ranges::none_of(machine_.launch.program.sites, &Site::synchronising);
  if ((!isAlone && !isIndependent) || machine_.map.bufferBytes() > kMostWatchedBytes) return;
  watched_ = &block;
  turnsWatched_ = 0;
  snapshot_.clear();
}

void LoopJudge::compareWithSnapshot(Block& block) {
  if (++turnsWatched_ == kMostWatchedTurns || block.finished()) watched_ = nullptr;

  if (snapshot_.empty()) {
    const auto keep = [this](std::span<const uint8_t> bytes) {
      snapshot_.insert(snapshot_.end(), bytes.begin(), bytes.end());
      return true;
    };
    if (!visitState(block, keep)) watched_ = nullptr;
    return;
  }

  std::span<const uint8_t> rest = snapshot_;
  const auto isUnchanged = [&](std::span<const uint8_t> bytes) {
    if (bytes.size() > rest.size() || !std::equal(bytes.begin(), bytes.end(), rest.begin())) return false;
    rest = rest.subspan(bytes.size());
    return true;
  };
  if (!visitState(block, isUnchanged)) return;

  // With no passes left, the block's threads are judged at the end of their next one.
  repeating_ = &block;
  watched_ = nullptr;
  machine_.passLimit = 0;
}

}  // namespace warpwalk::cpu
