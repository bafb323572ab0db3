#include "estimate/sample.hpp"

#include "base/error.hpp"
#include "cpu/block_sampler.hpp"
#include "trace/device/limits.hpp"

namespace warpwalk::estimate {
namespace {

constexpr uint32_t kMostSampledBlocks = 128;
/// Blocks that are all alike are sampled for about this many of the interpreter's operations.
constexpr uint64_t kEnoughOperations = 500'000;
/// A block that has not ended after this many is given up.
constexpr uint64_t kMostOperationsOfBlock = 100'000'000;
/// Once one block has ended, the others get this many times its operations, or else kEnoughOperations times this.
constexpr uint64_t kPatience = 8;

/// The L1 cache has what shared memory leaves of their common storage, which is this much larger than the latter can
/// be.
constexpr uint64_t kLeastL1Bytes = 28 << 10;

/// Decides when enough blocks have been sampled, by how much their work differs.
class SampleSize {
 public:
  void add(uint64_t operations) {
    const auto work = static_cast<double>(operations);
    ++count_;
    sum_ += work;
    squares_ += work * work;
  }

  [[nodiscard]] bool isEnough() const {
    constexpr double kAllowedError = 0.04;
    constexpr double kMostOperations = 12 * kEnoughOperations;
    // A few blocks may be alike by chance. It also takes two to see whether they share the address of an atomic.
    const double fewest = sum_ > 3 * kEnoughOperations ? 2 : 4;
    if (count_ < fewest || sum_ < kEnoughOperations) return false;

    const double mean = sum_ / count_;
    const double varianceOfMean = (squares_ / count_ - mean * mean) / (count_ - 1);
    return sum_ > kMostOperations || varianceOfMean < kAllowedError * kAllowedError * mean * mean;
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// Notes only what a block touches, which is quicker than measuring it.
class FootprintMeter final : public EventSink {
 public:
  FootprintMeter(const Program& program, const MemoryMap& map, Footprint empty)
      : footprint(std::move(empty)), program_(program), map_(map) {}

  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      const Site& site = program_.sites[event.site];
      if (!site.isAccess()) continue;
      request_.assign(WarpAccess(map_, site, batch, event), site.bytes);
      for (const LineAccess& line : request_.all()) footprint.add(line, site.accessKind());
    }
  }

  Footprint footprint;

 private:
  const Program& program_;
  const MemoryMap& map_;
  RequestLines request_;
};

class Sampling {
 public:
  Sampling(OptimisedLaunch& optimised, const LaunchState& state, const KernelOnCard& onCard, const CardSpeeds& speeds,
           uint32_t residentBlocks)
      : launch_(optimised.launch),
        map_(optimised.map),
        onCard_(onCard),
        speeds_(speeds),
        residentBlocks_(residentBlocks),
        code_(optimised.launch.program, speeds),
        sampler_(launch_, map_, state.memory, state.cancelled),
        cancelled_(state.cancelled) {}

  Sample run() {
    const std::vector<uint32_t> blocks = cpu::spreadBlocks(launch_.grid, kMostSampledBlocks);
    const uint32_t blocksPerMultiprocessor = divideRoundingUp(launch_.blockCount(), onCard_.card.multiprocessors);
    TrafficModel traffic(launch_, map_, speeds_);
    Contention contention(speeds_);
    L1Cache l1 = emptyL1();

    Sample sample;
    BlockDemand total;
    uint32_t count = 0;
    for (SampleSize size; count < blocks.size() && !size.isEnough(); ++count) {
      const uint64_t operationsBefore = sampler_.operations();
      l1.beginBlock(count % blocksPerMultiprocessor != 0);
      Footprint footprint = emptyFootprint();
      const std::optional<BlockDemand> demand =
          measure(blocks[count], l1, footprint, contention, count == 0 ? &sample.warp : nullptr);
      if (!demand) break;

      size.add(sampler_.operations() - operationsBefore);
      total.add(*demand);
      sample.longestLife = later(sample.longestLife, demand->life);
      traffic.addSample(footprint);
      if (count == 0) compareWithNeighbours(blocks[0], footprint, traffic);
    }
    if (cancelled_ != nullptr && *cancelled_) fail("the run was cancelled");
    if (count == 0) fail("one block alone did not come to its end in time. It may wait for others, or be very long");

    sample.mean.add(total, 1.0 / count);
    sample.traffic = traffic.traffic();
    sample.longestQueueNs = contention.longestQueueNs(launch_.blockCount());
    return sample;
  }

 private:
  [[nodiscard]] L1Cache emptyL1() const {
    const Card& card = onCard_.card;
    const uint64_t shared = uint64_t{residentBlocks_} * (launch_.totalSharedBytes() + card.reservedSharedBytes);
    const uint64_t bytes = kLeastL1Bytes + card.sharedBytes - std::min<uint64_t>(shared, card.sharedBytes);
    // Lines compete for places within their sets, so the cache begins to drop some before it is full.
    return {bytes * 3 / 4, residentBlocks_};
  }

  [[nodiscard]] Footprint emptyFootprint() const {
    const uint32_t running = std::min(launch_.blockCount(), residentBlocks_ * onCard_.card.multiprocessors);
    return Footprint(static_cast<uint64_t>(speeds_.l2UsableMiB * kMiB / kLineBytes / running));
  }

  /// Returns nothing if the block does not end.
  std::optional<BlockDemand> measure(uint32_t block, L1Cache& l1, Footprint& footprint, Contention& contention,
                                     std::vector<TimedStretch>* stretches) {
    contention.beginBlock();
    BlockMeter meter({launch_, map_, code_, speeds_, onCard_.resources.registers, l1, footprint, contention},
                     stretches);
    const bool isFirst = sampler_.operations() == 0;
    const bool ended = sampler_.run(block, patience_, meter);
    if (meter.hasFailed()) fail("a thread of the optimised kernel was stopped");
    if (isFirst) patience_ = kPatience * std::max(sampler_.operations(), kEnoughOperations);
    return ended ? std::optional(meter.finish()) : std::nullopt;
  }

  void compareWithNeighbours(uint32_t block, const Footprint& footprint, TrafficModel& traffic) {
    // The block is in the middle of the grid, so there is one before it along each axis that has several.
    const Dim3 grid = launch_.grid;
    const std::array<uint32_t, 3> steps{1, grid.x, grid.x * grid.y};
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (grid[axis] == 1) continue;
      FootprintMeter neighbour(launch_.program, map_, emptyFootprint());
      if (sampler_.run(block - steps[axis], patience_, neighbour)) {
        traffic.addNeighbour(axis, footprint, neighbour.footprint);
      }
    }
  }

  const Launch& launch_;
  const MemoryMap& map_;
  const KernelOnCard& onCard_;
  const CardSpeeds& speeds_;
  uint32_t residentBlocks_;
  MachineCode code_;
  cpu::BlockSampler sampler_;
  const std::atomic<bool>* cancelled_;
  uint64_t patience_ = kMostOperationsOfBlock;
};

}  // namespace

Sample sampleLaunch(const OptimisedKernel& kernel, const LaunchState& state, const KernelOnCard& onCard,
                    const CardSpeeds& speeds, uint32_t residentBlocks) {
  OptimisedLaunch optimised(kernel, state);
  return Sampling(optimised, state, onCard, speeds, residentBlocks).run();
}

}  // namespace warpwalk::estimate
