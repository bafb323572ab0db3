#pragma once

#include "estimate/contention.hpp"
#include "estimate/footprint.hpp"
#include "estimate/l1_cache.hpp"

namespace warpwalk::estimate {

/// Works out what each of a block's accesses costs, by its addresses.
class AccessCosts {
 public:
  /// What an access means for its warp.
  struct Timing {
    Moment arrival;         ///< When its result can be used.
    double pipeNs = 0;      ///< How long it keeps the multiprocessor's path to memory busy.
    bool leavesL1 = false;  ///< Its result has to come from the L2 cache, or from further away.
  };

  AccessCosts(const CardSpeeds& speeds, L1Cache& l1, Footprint& footprint, Contention& contention, Load& load)
      : speeds_(speeds), l1_(l1), footprint_(footprint), contention_(contention), load_(load) {}

  /// Adds an access that is issued at `start`, while its warp has `awaitedLines` others on their way.
  Timing add(const WarpAccess& access, const Step& step, Moment start, uint32_t& awaitedLines);

  [[nodiscard]] double bytesFromL2() const { return bytesFromL2_; }

 private:
  Timing addShared(const WarpAccess& access, const Step& step, Moment start);
  Timing addConstant(const WarpAccess& access, Moment start);
  void addGlobalLoad(const Step& step, Moment start, uint32_t& awaitedLines, Timing& timing);
  void addGlobalStore();
  /// The time until the last of this many lines has come.
  [[nodiscard]] Moment latencyOf(uint32_t lines) const;

  const CardSpeeds& speeds_;
  L1Cache& l1_;
  Footprint& footprint_;
  Contention& contention_;
  Load& load_;
  RequestLines request_;
  double bytesFromL2_ = 0;
};

}  // namespace warpwalk::estimate
