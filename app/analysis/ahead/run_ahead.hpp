#pragma once

#include "analysis/ahead/audience.hpp"
#include "analysis/ahead/wave_runner.hpp"
#include "cpu/ahead/committer.hpp"

namespace warpwalk::analysis {

/// Runs the blocks of a large launch on all cores, with the result that they would have one after another.
///
/// Blocks run in waves, each on a private view of the buffers, and are checked by themselves. They are then committed
/// in order, and the launch's sinks get their digests. A block that has a mistake of its own, or that read something
/// which an earlier block of its wave has since changed, is left to the interpreter to run in its turn.
class RunAhead final : public EventSink {
 public:
  RunAhead(const ObserverContext& context, const Audience& audience) : context_(context), audience_(audience) {}

  /// Must get the events of the blocks that run in their turn.
  void consume(const EventLog& batch) override;
  /// Serves as RunLimits::runAhead.
  uint32_t run(uint32_t nextBlock);

 private:
  /// Decides whether the blocks from this one on should run ahead, and gets ready for that if so.
  bool prepare(uint32_t nextBlock);
  /// Passes a committed block on to the audience.
  void announce(const BlockDigest& digest);
  /// Notes that running a block ahead was of no use. After many such blocks, the next ones run in their turn.
  void noteWasted(uint32_t block);

  const ObserverContext& context_;
  const Audience& audience_;
  uint64_t eventBytes_ = 0;  ///< The events of the blocks that ran in their turn.

  uint32_t resumesAt_ = 0;  ///< No block before this one runs ahead.
  uint32_t pause_ = 0;      ///< How many blocks the latest pause lasted.
  uint32_t waste_ = 0;      ///< It rises for each wasted block, and falls for each useful one.
  uint32_t waveBlocks_ = 0;

  std::vector<bool> isQuiet_;  ///< For each slot of the map, whether its loads are BlockDigest::QuietLoads.
  std::optional<cpu::Code> code_;
  std::optional<cpu::Committer> committer_;
  Wave wave_;  ///< The wave that is being committed.
  Wave nextWave_;
  std::optional<WaveRunner> runner_;
};

}  // namespace warpwalk::analysis
