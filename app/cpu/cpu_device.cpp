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
/// A larger one runs block by block, which is faster, and so does any in reverse, where it shows more.
constexpr uint64_t kLockstepWarps = 64;
/// When no block has ended for this many passes, the running ones may be waiting for one that has not started.
constexpr uint64_t kPassesBeforeSuspicion = 1 << 14;
/// About what a large GPU holds at once.
constexpr uint64_t kMostResidentWarps = 8192;
/// A launch that is over in no time may as well end whole.
constexpr uint64_t kRoundsBeforeCancelling = 64;

struct Block {
  Bytes shared;
  std::vector<WarpRunner> warps;

  [[nodiscard]] bool finished() const {
    return std::ranges::all_of(warps, [](const WarpRunner& warp) { return warp.alive() == 0; });
  }
};

/// Decides which warp runs next, and opens barriers.
class Scheduler {
 public:
  Scheduler(Machine& machine, const RunLimits& limits, EventSink& sink)
      : machine_(machine), launch_(machine.launch), limits_(limits), order_(limits.schedule.order), sink_(sink) {
    if (order_ != Schedule::Order::Random) return;
    std::mt19937_64& random = *machine.random;
    // A stride with no factor in common with the count visits every block once, and needs no table.
    firstBlock_ = random() % launch_.blockCount();
    do {
      stride_ = random() % launch_.blockCount() + 1;
    } while (std::gcd(stride_, uint64_t{launch_.blockCount()}) != 1);
  }

  RunEnd run() {
    uint64_t passesAtLastEnd = 0;
    size_t turnsOfOldest = 0;
    for (uint64_t round = 0; started_ < launch_.blockCount() || !resident_.empty(); ++round) {
      if (round >= kRoundsBeforeCancelling && limits_.isCancelled()) return RunEnd::Cancelled;
      while (started_ < launch_.blockCount() && (machine_.lockstep || resident_.empty())) startBlock();
      // Under suspicion the oldest block gets half the turns, so that an endless loop soon reaches its limit.
      const bool suspicious = machine_.passes - passesAtLastEnd > kPassesBeforeSuspicion;
      const bool everyBlock = !suspicious || ++turnsOfOldest >= resident_.size();
      if (everyBlock) turnsOfOldest = 0;
      for (size_t i = 0; i < (everyBlock ? resident_.size() : 1); ++i) {
        if (const auto end = runBlock(*resident_[i])) return *end;
      }
      if (retireBlocks()) {
        passesAtLastEnd = machine_.passes;
      } else if (suspicious && everyBlock) {
        startMoreBlocks();
      }
    }
    return RunEnd::Finished;
  }

 private:
  /// A quarter more, so that all that fit have begun long before a waiting one reaches its limit.
  void startMoreBlocks() {
    const size_t wanted =
        std::min(resident_.size() + resident_.size() / 4 + 1, kMostResidentWarps / launch_.warpsPerBlock());
    while (resident_.size() < wanted && started_ < launch_.blockCount()) startBlock();
  }

  void startBlock() {
    if (spare_.empty()) {
      spare_.push_back(std::make_unique<Block>());
      for (uint32_t warp = 0; warp < launch_.warpsPerBlock(); ++warp) spare_.back()->warps.emplace_back(machine_);
    }
    Block& block = *resident_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();
    const uint64_t count = launch_.blockCount();
    const uint64_t index =
        order_ == Schedule::Order::Reverse ? count - 1 - started_ : (firstBlock_ + started_ * stride_) % count;
    ++started_;

    std::vector<uint32_t> warps(block.warps.size());
    std::iota(warps.begin(), warps.end(), 0);
    if (order_ == Schedule::Order::Reverse) std::ranges::reverse(warps);
    if (order_ == Schedule::Order::Random) std::ranges::shuffle(warps, *machine_.random);
    block.shared.assign(launch_.totalSharedBytes(), 0);
    for (size_t i = 0; i < warps.size(); ++i) {
      block.warps[i].start(static_cast<uint32_t>(index), warps[i], block.shared.data());
    }
  }

  bool retireBlocks() {
    for (std::unique_ptr<Block>& block : resident_) {
      if (block->finished()) spare_.push_back(std::move(block));
    }
    return std::erase(resident_, nullptr) != 0;
  }

  /// Gives each warp a turn. Returns the end of the run if this block ends it.
  std::optional<RunEnd> runBlock(Block& block) {
    bool progressed = false;
    for (WarpRunner& warp : block.warps) {
      if (warp.takeTurn()) progressed = true;
      if (machine_.stalled) return stop(block, RunEnd::Stalled);
      if (machine_.batch.byteSize() < kBatchBytes) continue;
      sink_.consume(machine_.batch);
      machine_.batch.clear();
    }
    if (block.finished() || openBarrier(block) || progressed) return std::nullopt;
    return stop(block, RunEnd::Deadlocked);
  }

  static RunEnd stop(Block& block, RunEnd end) {
    for (WarpRunner& warp : block.warps) warp.logWaiting();
    return end;
  }

  /// Threads that have exited do not hold a barrier shut.
  static bool openBarrier(Block& block) {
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
  uint64_t started_ = 0;
  std::vector<std::unique_ptr<Block>> resident_;
  std::vector<std::unique_ptr<Block>> spare_;
};

}  // namespace

RunEnd CpuDevice::run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
                      EventSink& sink) {
  const Code code(launch.program, Code::Use::Run);
  const Schedule::Order order = limits.schedule.order;
  const bool lockstep =
      order != Schedule::Order::Reverse && launch.grid.volume() * launch.warpsPerBlock() <= kLockstepWarps;
  std::mt19937_64 random(limits.schedule.seed);
  const bool drifts = order == Schedule::Order::Random;
  Machine machine{launch, code, map, memory, limits.passesPerThread(launch), lockstep, drifts ? &random : nullptr};
  FragmentMerger merger(launch, sink);
  EventSink& first = drifts ? merger : sink;
  const RunEnd end = Scheduler(machine, limits, first).run();
  first.consume(machine.batch);
  if (drifts) merger.finish();
  return end;
}

void requireSupported(const Program& program) { const Code decoded(program, Code::Use::Run); }

}  // namespace warpwalk::cpu
