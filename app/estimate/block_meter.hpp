#pragma once

#include "estimate/access_costs.hpp"
#include "estimate/warp_clock.hpp"

namespace warpwalk::estimate {

/// What one block asks of the card.
struct BlockDemand {
  Load load;
  Flops flops;
  double bytesFromL2 = 0;
  Moment life;  ///< How long it would take if nothing but its own results held its warps up.

  void add(const BlockDemand& other, double times = 1);
};

/// Measures one block by its events.
class BlockMeter final : public EventSink {
 public:
  struct Parts {
    const Launch& launch;
    const MemoryMap& map;
    const MachineCode& code;
    const CardSpeeds& speeds;
    uint32_t registersPerThread;
    L1Cache& l1;
    Footprint& footprint;
    Contention& contention;
  };

  /// If `stretches` is not null, it gets the beginning of the first warp's life.
  BlockMeter(const Parts& parts, std::vector<TimedStretch>* stretches);

  void consume(const EventLog& batch) override;
  /// Call it once, when the block has ended.
  BlockDemand finish();

  /// Whether a thread has trapped, or come to something that warpwalk does not support.
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }

 private:
  struct Warp {
    WarpClock clock;
    uint32_t nextStep = 0;
    uint32_t endStep = 0;  ///< The end of the Run that it is in.
    bool isAtBarrier = false;
  };

  /// Issues the steps that log no event, up to the one with this index.
  void issueUpTo(Warp& warp, uint32_t step);
  void access(Warp& warp, const EventLog& batch, const Event& event);
  /// Returns when the last of the warps that are at a barrier got there.
  Moment lastArrival();

  Parts parts_;
  BlockDemand demand_;
  AccessCosts accessCosts_;
  std::vector<Warp> warps_;
  uint32_t warpsThatLeftL1_ = 0;  ///< A bit for each warp that has waited for the L2 cache since the last barrier.
  bool hasFailed_ = false;
};

}  // namespace warpwalk::estimate
