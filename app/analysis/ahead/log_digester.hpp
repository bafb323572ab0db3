#pragma once

#include <atomic>

#include "analysis/ahead/audience.hpp"
#include "analysis/ahead/crew.hpp"
#include "analysis/ahead/log_worker.hpp"
#include "analysis/ahead/wave_runner.hpp"

namespace warpwalk::analysis {

/// Checks the log of a GPU's large launch on all cores. It sorts the events by block, makes each block's digest, and
/// passes the blocks on in the order of their indices.
///
/// That gives up the order between blocks, so it is only for kernels in which that order means nothing: those with no
/// atomic, fence or other way for blocks to wait for each other.
class LogDigester {
 public:
  /// The arguments must outlive this object.
  LogDigester(const ObserverContext& context, const Audience& audience) : context_(context), audience_(audience) {}

  /// Serves as RunLimits::takeLog.
  bool take(const RangeLog& log, uint32_t first, uint32_t count);

 private:
  /// Decides from the launch's first log whether to take them all, and gets ready for that if so.
  void prepare(const RangeLog& log, uint32_t count);
  void sortByBlock(uint32_t count);
  [[nodiscard]] LoggedBlock eventsOf(uint32_t block) const;
  /// Makes digests for the present wave until none is left to make.
  void digestBlocks(uint32_t member);
  void announce(const Wave& wave) const;

  const ObserverContext& context_;
  const Audience& audience_;
  std::vector<bool> isQuiet_;
  bool makesDigests_ = true;
  std::vector<std::unique_ptr<LogWorker>> workers_;  ///< One for each member of the crew.

  // The present log.
  const RangeLog* log_ = nullptr;
  uint32_t firstBlock_ = 0;
  std::vector<uint32_t> sorted_;  ///< The indices of its events, block after block.
  std::vector<uint32_t> starts_;  ///< Where each block's begin among those, and then where the last block's end.

  Wave wave_;  ///< The wave whose digests are being made.
  std::atomic<uint32_t> taken_ = 0;
  std::optional<Crew> crew_;  ///< It comes last, so that its threads end before all that they use.
};

}  // namespace warpwalk::analysis
