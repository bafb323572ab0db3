#pragma once

#include <deque>

#include "estimate/machine_code.hpp"

namespace warpwalk::estimate {

/// A WarpStretch, before it is known where the data come from.
struct TimedStretch {
  double issueNs = 0;
  Moment wait;
  bool endsAtBarrier = false;
};

/// Follows how long a warp would take if it had the card to itself.
///
/// Between two branches or barriers, ptxas may reorder instructions, so each begins as soon as its inputs are there.
/// Loads that do not need each other therefore wait together, as far as there are registers for them.
class WarpClock {
 public:
  WarpClock(size_t registerCount, uint32_t mostAwaitedWords, const CardSpeeds& speeds)
      : ready_(registerCount), mostAwaitedWords_(mostAwaitedWords), speeds_(&speeds) {}

  /// Returns when a step can begin.
  [[nodiscard]] Moment startOf(const Step& step) const;
  /// The same for an access to shared or global memory, which keeps its order with the stores before it.
  [[nodiscard]] Moment startOfAccess(const Step& step, bool isShared) const;

  /// Issues a step that is not an access to shared or global memory.
  void issue(const Step& step);
  void issueAccess(const Step& step, bool isShared, Moment start, Moment arrival, double pipeNs);

  /// Returns when all that came before has been issued. Nothing that comes afterwards can begin earlier.
  Moment settle(bool atBarrier = false);
  void waitUntil(Moment moment) { opened_ = latestStart_ = later(opened_, moment); }

  uint32_t awaitedLines = 0;  ///< The lines that it has asked the L2 cache for since it last settled.
  std::vector<TimedStretch>* stretches = nullptr;  ///< If not null, it gets an entry each time that the warp settles.

 private:
  void note(const Step& step, Moment start, Moment result);

  std::vector<Moment> ready_;  ///< When each register gets its value.
  uint32_t mostAwaitedWords_;
  const CardSpeeds* speeds_;

  // These describe the instructions since the warp last settled.
  Moment opened_;
  Moment latestStart_;
  double issueNs_ = 0;
  double pipeNs_ = 0;
  double lateIssueNs_ = 0;             ///< The part of `issueNs_` that has to wait for memory.
  std::array<Moment, 2> latestStore_;  ///< For global and for shared memory.
  std::deque<Moment> awaitedWords_;    ///< When each of the latest words from global memory arrives.

  uint32_t unrolledBranches_ = 0;
};

}  // namespace warpwalk::estimate
