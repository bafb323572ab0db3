#include "cpu/cpu_device.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

#include "cpu/warp_runner.hpp"
#include "trace/fragment_merger.hpp"

namespace warpwalk::cpu {
namespace {

/// A launch of up to this many warps runs all at once, access by access, which is the order that the window draws.
/// A larger launch runs block by block, which is faster. So does any launch in reverse order, where that exposes more.
constexpr uint64_t kLockstepWarps = 64;
/// When no block has ended for this many loop passes, the resident blocks may be waiting for one that has not started.
constexpr uint64_t kPassesBeforeSuspectingWait = 1 << 14;
/// A large GPU holds about this many warps at once.
constexpr uint64_t kMostResidentWarps = 8192;
/// Cancelling is ignored for this many rounds, since a launch that short may as well finish.
constexpr uint64_t kRoundsBeforeCancelling = 64;

/// The state of one resident thread block.
struct Block {
  Bytes shared;
  std::vector<WarpRunner> warps;  ///< In the order in which they take turns.

  [[nodiscard]] bool finished() const {
    return std::ranges::all_of(warps, [](const WarpRunner& warp) { return warp.alive() == 0; });
  }
};

/// Starts blocks, decides which warp runs next, and releases barriers.
class Scheduler {
 public:
  Scheduler(Machine& machine, const RunLimits& limits, EventSink& sink)
      : machine_(machine), launch_(machine.launch), limits_(limits), order_(limits.schedule.order), sink_(sink) {
    if (order_ != Schedule::Order::Random) return;

    // A stride that is coprime to the number of blocks visits every block once, and needs no table.
    std::mt19937_64& random = *machine.random;
    firstBlock_ = random() % launch_.blockCount();
    do {
      stride_ = random() % launch_.blockCount() + 1;
    } while (std::gcd(stride_, uint64_t{launch_.blockCount()}) != 1);
  }

  /// Runs the launch in rounds. In a round, each warp of each resident block normally gets one turn.
  RunEnd run() {
    uint64_t passesAtLastRetirement = 0;
    size_t turnsOfOldest = 0;
    for (uint64_t round = 0; hasUnstartedBlocks() || !resident_.empty(); ++round) {
      if (round >= kRoundsBeforeCancelling && limits_.isCancelled()) return RunEnd::Cancelled;
      while (hasUnstartedBlocks() && (machine_.lockstep || resident_.empty())) startBlock();

      // While the blocks seem stuck, the oldest gets half of all turns, so that an endless loop soon reaches its limit.
      const bool seemsStuck = machine_.passes - passesAtLastRetirement > kPassesBeforeSuspectingWait;
      if (seemsStuck) ++turnsOfOldest;
      const bool runsEveryBlock = !seemsStuck || turnsOfOldest >= resident_.size();
      if (runsEveryBlock) turnsOfOldest = 0;

      const size_t blocksToRun = runsEveryBlock ? resident_.size() : 1;
      for (size_t i = 0; i < blocksToRun; ++i) {
        if (const auto end = runBlock(*resident_[i])) return *end;
      }

      if (retireFinishedBlocks()) {
        passesAtLastRetirement = machine_.passes;
      } else if (seemsStuck && runsEveryBlock) {
        startMoreBlocks();
      }
    }
    return RunEnd::Finished;
  }

 private:
  [[nodiscard]] bool hasUnstartedBlocks() const { return started_ < launch_.blockCount(); }

  /// Makes a quarter more blocks resident. At that rate, all blocks that fit have started long before a waiting one
  /// reaches its limit of passes.
  void startMoreBlocks() {
    const size_t wanted =
        std::min(resident_.size() + resident_.size() / 4 + 1, kMostResidentWarps / launch_.warpsPerBlock());
    while (resident_.size() < wanted && hasUnstartedBlocks()) startBlock();
  }

  [[nodiscard]] uint32_t nextBlockIndex() const {
    const uint64_t count = launch_.blockCount();
    if (order_ == Schedule::Order::Reverse) return static_cast<uint32_t>(count - 1 - started_);
    return static_cast<uint32_t>((firstBlock_ + started_ * stride_) % count);
  }

  void startBlock() {
    // Reuse the memory of a retired block if there is one.
    if (spare_.empty()) {
      spare_.push_back(std::make_unique<Block>());
      for (uint32_t warp = 0; warp < launch_.warpsPerBlock(); ++warp) spare_.back()->warps.emplace_back(machine_);
    }
    Block& block = *resident_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();

    std::vector<uint32_t> warpOrder(block.warps.size());
    std::iota(warpOrder.begin(), warpOrder.end(), 0);
    if (order_ == Schedule::Order::Reverse) std::ranges::reverse(warpOrder);
    if (order_ == Schedule::Order::Random) std::ranges::shuffle(warpOrder, *machine_.random);

    const uint32_t index = nextBlockIndex();
    ++started_;
    block.shared.assign(launch_.totalSharedBytes(), 0);
    for (size_t i = 0; i < warpOrder.size(); ++i) block.warps[i].start(index, warpOrder[i], block.shared.data());
  }

  /// Returns whether any block had finished.
  bool retireFinishedBlocks() {
    for (std::unique_ptr<Block>& block : resident_) {
      if (block->finished()) spare_.push_back(std::move(block));
    }
    return std::erase(resident_, nullptr) != 0;
  }

  /// Gives each warp of a block one turn. If the block stalls or deadlocks, that ends the run, and this returns why.
  std::optional<RunEnd> runBlock(Block& block) {
    bool progressed = false;
    for (WarpRunner& warp : block.warps) {
      if (warp.takeTurn()) progressed = true;
      if (machine_.stalled) return stop(block, RunEnd::Stalled);
      if (machine_.batch.byteSize() >= kBatchBytes) {
        sink_.consume(machine_.batch);
        machine_.batch.clear();
      }
    }
    if (block.finished() || tryReleaseBarrier(block) || progressed) return std::nullopt;
    return stop(block, RunEnd::Deadlocked);
  }

  /// Logs where the block's threads were waiting when the run ended, and returns `end`.
  static RunEnd stop(Block& block, RunEnd end) {
    for (WarpRunner& warp : block.warps) warp.logWaiting();
    return end;
  }

  /// Releases the block's threads if they all wait at the same barrier, and returns whether it did. Threads that have
  /// exited are not waited for.
  static bool tryReleaseBarrier(Block& block) {
    if (!std::ranges::all_of(block.warps, &WarpRunner::allAtBarrier)) return false;

    uint32_t number = kNone;
    uint32_t votes = 0;
    uint32_t voters = 0;
    for (const WarpRunner& warp : block.warps) {
      if (warp.alive() == 0) continue;
      if (voters == 0) number = warp.barrierNumber();
      if (number == kNone || warp.barrierNumber() != number) return false;
      votes += warp.barrierVotes();
      voters += laneCount(warp.alive());
    }

    for (WarpRunner& warp : block.warps) warp.leaveBarrier(votes, voters);
    return true;
  }

  Machine& machine_;
  const Launch& launch_;
  const RunLimits& limits_;
  Schedule::Order order_;
  EventSink& sink_;
  uint64_t firstBlock_ = 0;
  uint64_t stride_ = 1;
  uint64_t started_ = 0;                          ///< How many blocks have started.
  std::vector<std::unique_ptr<Block>> resident_;  ///< The oldest comes first.
  std::vector<std::unique_ptr<Block>> spare_;     ///< Retired blocks, kept for their memory.
};

}  // namespace

RunEnd CpuDevice::run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                      EventSink& sink) {
  const Code code(launch.program, Code::Use::Run);
  const Schedule::Order order = limits.schedule.order;
  const bool lockstep =
      order != Schedule::Order::Reverse && launch.grid.volume() * launch.warpsPerBlock() <= kLockstepWarps;
  std::mt19937_64 random(limits.schedule.seed);
  const bool isRandom = order == Schedule::Order::Random;
  Machine machine{launch, code, map, memory, limits.passesPerThread(launch), lockstep, isRandom ? &random : nullptr};

  // A random schedule splits warps, so its events go through the same merging as a GPU's.
  FragmentMerger merger(launch, sink);
  EventSink& firstSink = isRandom ? merger : sink;
  const RunEnd end = Scheduler(machine, limits, firstSink).run();
  firstSink.consume(machine.batch);
  if (isRandom) merger.finish();
  return end;
}

void requireSupported(const Program& program) { const Code decoded(program, Code::Use::Run); }

}  // namespace warpwalk::cpu
