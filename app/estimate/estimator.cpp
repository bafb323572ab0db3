#include "estimate/estimator.hpp"

#include <cmath>

#include "base/error.hpp"
#include "estimate/sample.hpp"
#include "replay/occupancy.hpp"

namespace warpwalk::estimate {
namespace {

constexpr size_t kMostWarpStretches = 64;

/// Waiting and work overlap imperfectly when they are about equally long. Two times combine as the root of the sum of
/// their powers, so the larger the power, the more the longer one decides alone.
constexpr double kPowerForMemory = 2;
constexpr double kPowerForMultiprocessor = 4;
/// With one or two blocks on a multiprocessor, most of its warps are in the same phase, and hide less of each other's
/// waits.
constexpr double kPowerForFewBlocks = 3;
constexpr double kPowerForStarting = 10;
/// Idle multiprocessors are blamed if they make the time this many times as long.
constexpr double kTellingImbalance = 1.25;

double combined(double one, double other, double power) {
  return std::pow(std::pow(one, power) + std::pow(other, power), 1 / power);
}

Bound boundOf(Unit unit, const Load& load) {
  switch (unit) {
    case Unit::Issue: return load[Unit::Double] > load[Unit::Issue] / 2 ? Bound::DoublePrecision : Bound::Instructions;
    case Unit::Double: return Bound::DoublePrecision;
    case Unit::Special: return Bound::SpecialFunctions;
    case Unit::Tensor: return Bound::TensorCores;
    case Unit::L1: return Bound::L1;
    case Unit::SharedAtomics: return Bound::Atomics;
    case Unit::LinkRead:
    case Unit::LinkWrite:
    case Unit::L2Read:
    case Unit::L2Write: return Bound::L2;
    default: return Bound::Instructions;
  }
}

/// Turns what a sample of blocks asks of the card into times.
class Forecast {
 public:
  Forecast(const Launch& launch, const Card& card, const CardSpeeds& speeds, uint32_t residentBlocks, Sample sample)
      : sample_(std::move(sample)),
        speeds_(speeds),
        blocks_(launch.blockCount()),
        multiprocessors_(card.multiprocessors),
        residentBlocks_(residentBlocks),
        warpsPerBlock_(launch.warpsPerBlock()) {}

  [[nodiscard]] Estimate estimate() const {
    Estimate made;
    const auto raise = [&](Bound bound, double ns) {
      double& milliseconds = made.boundMilliseconds[static_cast<size_t>(bound)];
      milliseconds = std::max(milliseconds, ns / kNsPerMillisecond);
    };

    // Each bar is for work that is spread evenly over the multiprocessors.
    for (size_t index = 0; index < kUnitCount; ++index) {
      const auto unit = static_cast<Unit>(index);
      raise(boundOf(unit, sample_.mean.load),
            sample_.mean.load[unit] * blocks_ / (belongsToCard(unit) ? 1 : multiprocessors_));
    }
    raise(Bound::Memory, memoryNs());
    raise(Bound::Atomics, sample_.longestQueueNs);
    raise(Bound::StartingBlocks, blocks_ * speeds_.blockStartNs);
    raise(Bound::Waiting, waitingNs());
    raise(Bound::Launch, speeds_.launchNs);

    const double unevenNs = multiprocessorNs(std::ceil(blocks_ / multiprocessors_));
    if (unevenNs > kTellingImbalance * multiprocessorNs(blocks_ / multiprocessors_, false)) {
      raise(Bound::LastWave, unevenNs);
    }

    made.bound = made.largestBound();
    const double runningNs = std::max({combined(wavesNs(), blocks_ * speeds_.blockStartNs, kPowerForStarting),
                                       sample_.longestQueueNs, lifeNs(sample_.longestLife)});
    made.milliseconds = std::max(speeds_.launchGapNs + runningNs, speeds_.launchNs) / kNsPerMillisecond;

    addRoofline(made);
    made.warp = typicalWarp();
    return made;
  }

 private:
  [[nodiscard]] double memoryNs() const { return sample_.traffic.ns * sample_.traffic.repeatedShare; }

  /// How long a block keeps busy what all multiprocessors share: the L2 cache and memory.
  [[nodiscard]] double cardNsPerBlock() const {
    return std::max({memoryNs() / blocks_, sample_.mean.load[Unit::L2Read], sample_.mean.load[Unit::L2Write]});
  }

  /// The share of a warp's waits for the L2 cache that go on to memory. A wait is mostly for several lines, and is long
  /// if any of them is missing.
  [[nodiscard]] double uncachedShare() const {
    constexpr double kLinesOfWait = 3;
    const double asked = std::max(sample_.mean.bytesFromL2 * blocks_, 1.0);
    const double missing = std::min(sample_.traffic.readBytes / asked, 1.0);
    return sample_.traffic.repeatedShare * (1 - std::pow(1 - missing, kLinesOfWait));
  }

  /// How long a block keeps its place on a multiprocessor.
  [[nodiscard]] double lifeNs(Moment life) const {
    return life.with(uncachedShare()) + speeds_.blockTurnoverNs + (warpsPerBlock_ - 1) * speeds_.warpStartNs;
  }

  [[nodiscard]] double waveBlocks() const { return residentBlocks_ * multiprocessors_; }

  [[nodiscard]] double waitingNs() const {
    return std::max(std::ceil(blocks_ / waveBlocks()) * lifeNs(sample_.mean.life), lifeNs(sample_.longestLife));
  }

  /// How long the busiest unit of a multiprocessor takes for this many blocks. A warp stays with one scheduler.
  [[nodiscard]] double multiprocessorNs(double blocks, bool hasWholeWarps = true) const {
    const double warps = blocks * warpsPerBlock_;
    const double unevenness = hasWholeWarps ? std::ceil(warps / kSchedulers) * kSchedulers / warps : 1;
    double ns = 0;
    for (size_t index = 0; index < kUnitCount; ++index) {
      const auto unit = static_cast<Unit>(index);
      if (!belongsToCard(unit)) {
        ns = std::max(ns, sample_.mean.load[unit] * (belongsToScheduler(unit) ? unevenness : 1));
      }
    }
    return blocks * ns;
  }

  /// The time of one wave of this many blocks.
  [[nodiscard]] double waveNs(double blocks) const {
    // No warp waits for a store.
    const double life = lifeNs(sample_.mean.life);
    const double cardNs = blocks * cardNsPerBlock();
    const double withMemory =
        sample_.mean.bytesFromL2 > 0 ? combined(life, cardNs, kPowerForMemory) : std::max(life, cardNs);

    const double onBusiest = std::ceil(blocks / multiprocessors_);
    return combined(withMemory, multiprocessorNs(onBusiest),
                    onBusiest <= 2 ? kPowerForFewBlocks : kPowerForMultiprocessor);
  }

  [[nodiscard]] double wavesNs() const {
    const double fullWaves = std::floor(blocks_ / waveBlocks());
    const double left = blocks_ - fullWaves * waveBlocks();
    return fullWaves * waveNs(waveBlocks()) + (left > 0 ? waveNs(left) : 0);
  }

  void addRoofline(Estimate& made) const {
    const auto& [single, inDouble, tensor] = sample_.mean.flops;
    made.flops = std::round((single + inDouble + tensor) * blocks_);
    made.memoryBytes = std::round(sample_.traffic.readBytes + sample_.traffic.writtenBytes);
    made.staysInL2 = sample_.traffic.repeatedShare == 0;
    made.peakGBs = speeds_.memoryReadGBs;

    constexpr double kFlopsOfInstruction = 2 * kWarpSize;
    double gflops = kFlopsOfInstruction / (inDouble > single ? speeds_.doubleNs : speeds_.floatNs);
    if (tensor > single + inDouble) gflops = speeds_.tensorGflops;
    made.peakGflops = gflops * multiprocessors_;
  }

  [[nodiscard]] TypicalWarp typicalWarp() const {
    using Wait = WarpStretch::Wait;
    constexpr float kLongestJoinedNs = 120;
    const double slowdown =
        std::max(multiprocessorNs(1, false) * kSchedulers / sample_.mean.load.ofOneScheduler(), 1.0);
    TypicalWarp warp{.isWhole = true, .turnoverNs = lifeNs({}), .startNs = speeds_.blockStartNs * multiprocessors_};

    // Short stretches are joined, so that each ends in a wait for memory or at a barrier if it can.
    double coveredNs = 0;
    for (const auto& [issueNs, wait, endsAtBarrier] : sample_.warp) {
      std::vector<WarpStretch>& made = warp.stretches;
      const bool joins = !made.empty() && made.back().wait == Wait::Result &&
                         made.back().issueNs + made.back().waitNs < kLongestJoinedNs;
      warp.isWhole = joins || made.size() < kMostWarpStretches;
      if (!warp.isWhole) break;

      const double waitNs = wait.with(uncachedShare());
      WarpStretch& stretch = joins ? made.back() : made.emplace_back();
      stretch.issueNs += static_cast<float>(issueNs * slowdown);
      stretch.waitNs += static_cast<float>(waitNs);
      if (wait.uncached > wait.cached + 1) stretch.wait = Wait::Memory;
      if (endsAtBarrier) stretch.wait = Wait::Barrier;
      coveredNs += issueNs + waitNs;
    }

    const double covered = warp.isWhole ? 1 : std::min(coveredNs / sample_.mean.life.with(uncachedShare()), 1.0);
    warp.memoryNs = covered * cardNsPerBlock() * multiprocessors_ / warpsPerBlock_;
    return warp;
  }

  Sample sample_;
  const CardSpeeds& speeds_;
  double blocks_;
  double multiprocessors_;
  double residentBlocks_;
  double warpsPerBlock_;
};

}  // namespace

Estimate estimateLaunch(const OptimisedKernel& kernel, const KernelOnCard& onCard, const LaunchState& state) {
  const Launch& launch = state.launch;
  const Card& card = onCard.card;
  const replay::Occupancy occupancy(onCard, launch.threadsPerBlock(), launch.sharedBytes);
  if (occupancy.blocks == 0) fail("{}", occupancy.text());

  const CardSpeeds speeds = speedsOf(card);
  const uint32_t residentBlocks =
      std::min(occupancy.blocks, divideRoundingUp(launch.blockCount(), card.multiprocessors));
  Sample sample = sampleLaunch(kernel, state, onCard, speeds, residentBlocks);
  Estimate made = Forecast(launch, card, speeds, residentBlocks, std::move(sample)).estimate();
  made.card = card.name;
  made.cardWasMeasured = speeds.measured;
  return made;
}

}  // namespace warpwalk::estimate
