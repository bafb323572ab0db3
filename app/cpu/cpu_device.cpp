#include "cpu/cpu_device.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

#include "cpu/barriers.hpp"
#include "cpu/loops/loop_judge.hpp"
#include "trace/device/limits.hpp"
#include "trace/fragment_merger.hpp"

namespace warpwalk::cpu {
namespace {

/// A Fisher-Yates shuffle that takes two swaps from each random word. std::shuffle differs between libraries, and a
/// seed must give the same order in a browser.
void shuffleWarps(std::vector<uint32_t>& order, std::mt19937_64& random) {
  __extension__ using Product = unsigned __int128;
  const auto drawBelow = [&](size_t bound) { return static_cast<size_t>(Product{random()} * bound >> 64); };

  size_t next = 1;
  if (order.size() % 2 == 0) std::swap(order[next++], order[drawBelow(2)]);
  for (; next < order.size(); next += 2) {
    const size_t places = drawBelow((next + 1) * (next + 2));
    std::swap(order[next], order[places / (next + 2)]);
    std::swap(order[next + 1], order[places % (next + 2)]);
  }
}

/// A launch of up to this many warps runs all at once, access by access, which is the order that the window draws.
/// A larger launch runs block by block, which is faster. So does any launch in reverse order, where that exposes more.
constexpr uint64_t kLockstepWarps = 64;
/// Where no card is chosen, as many warps can be resident as on an H100.
constexpr uint64_t kMostResidentWarps = uint64_t{132} * 64;
/// Unless blocks can wait for each other, the resident ones have at most this much local memory together.
constexpr uint64_t kMostResidentLocalBytes = 256 * kMiB;
/// Cancelling is ignored for this many rounds, since a launch that short may as well finish.
constexpr uint64_t kRoundsBeforeCancelling = 64;

/// Starts blocks, and decides which warp runs next.
class Scheduler {
 public:
  Scheduler(Machine& machine, const RunLimits& limits, EventSink& sink, const WorkLimit& isOverLimit)
      : machine_(machine),
        launch_(machine.launch),
        limits_(limits),
        order_(limits.schedule.order),
        sink_(sink),
        isOverLimit_(isOverLimit),
        canWait_(std::ranges::any_of(launch_.program.sites, &Site::synchronising)),
        residents_{.unstarted = launch_.blockCount() - limits.firstBlock},
        judge_(machine, limits, residents_),
        barriers_(launch_, launch_.blockCount()) {
    machine.judge = [this](WarpRunner& warp, uint32_t pc, LaneMask running, LaneMask exhausted) {
      return judge_.judge(*runningBlock_, warp, pc, running, exhausted);
    };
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
    if (launch_.cooperative && launch_.program.synchronisesGrid()) {
      while (hasUnstartedBlocks()) startBlock();
    }

    uint64_t passesAtLastRetirement = 0;
    size_t turnsOfOldest = 0;
    for (uint64_t round = 0; hasUnstartedBlocks() || !residents_.blocks.empty(); ++round) {
      if (round >= kRoundsBeforeCancelling && limits_.isCancelled()) return RunEnd::Cancelled;
      if (residents_.blocks.empty()) {
        judge_.reset();
        pauseBetweenBlocks();
        if (!hasUnstartedBlocks()) break;
        if (launch_.blockCount() - residents_.unstarted >= limits_.mostBlocks) return RunEnd::Cancelled;
      }
      if (machine_.lockstep || residents_.blocks.empty()) startBlocksUpTo(machine_.lockstep ? kLockstepWarps : 1);

      // While the blocks seem stuck, the oldest gets half of all turns, so that an endless loop soon reaches its limit.
      const bool seemsStuck = residents_.blocks[0]->seemsToWait(machine_, machine_.passes - passesAtLastRetirement);
      if (seemsStuck) ++turnsOfOldest;
      const bool runsEveryBlock = !seemsStuck || turnsOfOldest >= residents_.blocks.size();
      if (runsEveryBlock) turnsOfOldest = 0;

      const size_t blocksToRun = runsEveryBlock ? residents_.blocks.size() : 1;
      blocksAwaitingGrid_ = 0;
      for (size_t i = 0; i < blocksToRun; ++i) {
        if (const auto end = runBlock(*residents_.blocks[i])) return *end;
      }
      if (blocksAwaitingGrid_ == residents_.blocks.size()) {
        for (const std::unique_ptr<Block>& block : residents_.blocks) stop(*block, RunEnd::Deadlocked);
        return RunEnd::Deadlocked;
      }

      if (retireFinishedBlocks()) {
        passesAtLastRetirement = machine_.passes;
        residents_.isFull = false;
      } else if (seemsStuck && runsEveryBlock) {
        // At a quarter more each time, all blocks that fit have started long before a waiting one reaches its limit.
        startBlocksUpTo(residents_.blocks.size() + residents_.blocks.size() / 4 + 1);
      }
    }
    return RunEnd::Finished;
  }

  [[nodiscard]] const Stall& stall() const { return judge_.stall(); }

 private:
  [[nodiscard]] bool hasUnstartedBlocks() const { return residents_.unstarted != 0; }

  void passEventsOn() {
    sink_.consume(machine_.batch);
    machine_.batch.clear();
  }

  /// Lets RunLimits::runAhead take over. A block's batches must not depend on who runs the blocks around it, so each
  /// block begins a new one.
  void pauseBetweenBlocks() {
    if (machine_.batch.events.empty()) return;
    passEventsOn();
    if (limits_.runAhead && order_ == Schedule::Order::Forward && !machine_.lockstep && !isOverLimit_) {
      residents_.unstarted -= limits_.runAhead(nextBlockIndex());
    }
  }

  /// Returns how many blocks can be resident at once, or `wanted` if that is less.
  [[nodiscard]] uint64_t roomFor(uint64_t wanted) const {
    if (canWait_ && limits_.roomOnCard) return limits_.roomOnCard(wanted);
    const uint64_t warpBytes = std::max<uint64_t>(uint64_t{kWarpSize} * launch_.program.localBytes, 1);
    const uint64_t warps =
        canWait_ ? kMostResidentWarps : std::min(kMostResidentWarps, kMostResidentLocalBytes / warpBytes);
    return std::clamp<uint64_t>(warps / launch_.warpsPerBlock(), 1, wanted);
  }

  /// Starts blocks until this many are resident, as far as there are blocks and room for them.
  void startBlocksUpTo(uint64_t count) {
    if (!hasUnstartedBlocks() || residents_.isFull) return;
    const uint64_t wanted = std::min(count, residents_.blocks.size() + residents_.unstarted);
    const uint64_t room = roomFor(wanted);
    while (residents_.blocks.size() < room) startBlock();
    residents_.isFull = room < wanted;
  }

  [[nodiscard]] uint32_t nextBlockIndex() const {
    const uint64_t count = launch_.blockCount();
    const uint64_t started = count - residents_.unstarted;
    if (order_ == Schedule::Order::Reverse) return static_cast<uint32_t>(count - 1 - started);
    return static_cast<uint32_t>((firstBlock_ + started * stride_) % count);
  }

  void startBlock() {
    // Reuse the memory of a retired block if there is one.
    if (spare_.empty()) {
      spare_.push_back(std::make_unique<Block>());
      for (uint32_t warp = 0; warp < launch_.warpsPerBlock(); ++warp) spare_.back()->warps.emplace_back(machine_);
    }
    Block& block = *residents_.blocks.emplace_back(std::move(spare_.back()));
    spare_.pop_back();

    std::vector<uint32_t> warpOrder(block.warps.size());
    std::iota(warpOrder.begin(), warpOrder.end(), 0);
    if (order_ == Schedule::Order::Reverse) std::ranges::reverse(warpOrder);
    if (order_ == Schedule::Order::Random) shuffleWarps(warpOrder, *machine_.random);

    block.start(launch_, nextBlockIndex(), warpOrder);
    --residents_.unstarted;
  }

  /// Returns whether any block had finished.
  bool retireFinishedBlocks() {
    for (std::unique_ptr<Block>& block : residents_.blocks) {
      if (block->finished()) spare_.push_back(std::move(block));
    }
    return std::erase(residents_.blocks, nullptr) != 0;
  }

  /// Gives each warp of a block one turn. If the block stalls or deadlocks, that ends the run, and this returns why.
  std::optional<RunEnd> runBlock(Block& block) {
    runningBlock_ = &block;
    bool progressed = false;
    for (WarpRunner& warp : block.warps) {
      if (warp.takeTurn()) progressed = true;
      if (machine_.stalled) return stop(block, RunEnd::Stalled);
      if (machine_.batch.byteSize() >= kBatchBytes) passEventsOn();
      if (isOverLimit_ && isOverLimit_(machine_.operations)) return RunEnd::Cancelled;
    }
    if (!block.finished() && !barriers_.release(block) && !progressed) {
      if (!barriers_.awaitsGrid(block)) return stop(block, RunEnd::Deadlocked);
      ++blocksAwaitingGrid_;
    }
    judge_.afterTurn(block);
    return std::nullopt;
  }

  /// Logs where the block's threads were waiting when the run ended, and returns `end`.
  static RunEnd stop(Block& block, RunEnd end) {
    for (WarpRunner& warp : block.warps) warp.logWaiting();
    return end;
  }

  Machine& machine_;
  const Launch& launch_;
  const RunLimits& limits_;
  Schedule::Order order_;
  EventSink& sink_;
  const WorkLimit& isOverLimit_;
  uint64_t firstBlock_ = 0;
  uint64_t stride_ = 1;
  bool canWait_;  ///< Whether the kernel has an access by which one block could wait for another.
  Residents residents_;
  LoopJudge judge_;
  Barriers barriers_;
  size_t blocksAwaitingGrid_ = 0;  ///< How many blocks could do nothing in this round but wait for the others.
  Block* runningBlock_ = nullptr;
  std::vector<std::unique_ptr<Block>> spare_;  ///< Retired blocks, kept for their memory.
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
  machine.multiprocessors = limits.multiprocessors;

  // A random schedule splits warps, so its events go through the same merging as a GPU's.
  FragmentMerger merger(launch, sink);
  EventSink& firstSink = isRandom ? merger : sink;
  Scheduler scheduler(machine, limits, firstSink, isOverLimit_);
  const RunEnd end = scheduler.run();
  report_ = {.stall = scheduler.stall()};
  operations_ = machine.operations;
  firstSink.consume(machine.batch);
  if (isRandom) merger.finish();
  return end;
}

void requireSupported(const Program& program) { const Code decoded(program, Code::Use::Run); }

}  // namespace warpwalk::cpu
