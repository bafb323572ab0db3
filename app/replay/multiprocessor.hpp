#pragma once

#include "trace/device/estimate.hpp"

namespace warpwalk::replay {

/// A span of time, in nanoseconds from the launch's start.
struct TimeSpan {
  double start = 0;
  double end = 0;
};

/// A model of one of a multiprocessor's four schedulers, on which every warp behaves like the launch's typical one.
struct SchedulerPlay {
  static constexpr uint32_t kSchedulers = 4;

  struct Spell {
    enum class Doing : uint8_t { Issuing, AwaitingResult, AwaitingMemory, AtBarrier, AwaitingTurn };

    TimeSpan time;
    Doing doing = Doing::Issuing;
    uint32_t block = 0;  ///< Blocks are numbered as they arrive.
  };

  /// What the multiprocessor is given to run.
  struct Work {
    uint32_t warpsPerBlock = 1;
    uint32_t residentBlocks = 1;
    uint64_t blocks = 1;  ///< All that it gets, one after the other.
  };

  /// Plays the first `spanNs` of a launch.
  SchedulerPlay(const TypicalWarp& warp, Work work, double spanNs);

  /// For each of the scheduler's places for a warp, what the warps in it do. Between two blocks, it is empty.
  std::vector<std::vector<Spell>> places;
  std::vector<TimeSpan> issuing;
  std::vector<TimeSpan> memoryBusy;  ///< When the scheduler's share of memory is in use.
  /// The shares of the time for which the scheduler and memory are busy, once the launch is under way.
  double issuingShare = 0;
  double memoryShare = 0;
  /// The share of that time for which a place stands empty, although there are blocks left.
  double emptyShare = 0;
};

/// Returns a span that shows a few of the warp's waits, or a few whole lives of a short one.
double tellingSpanNs(const TypicalWarp& warp);

}  // namespace warpwalk::replay
