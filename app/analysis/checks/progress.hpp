#pragma once

#include <map>

#include "analysis/checks/thread_groups.hpp"
#include "analysis/witness_log.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Counts the blocks that ran to their end, and explains the threads that did not: failed assertions, endless loops
/// and deadlocks.
class Progress final : public Observer {
 public:
  Progress(const Launch& launch, const MemoryMap& map, const WitnessLog& log)
      : Observer(launch, map), log_(log), running_(launch) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(stops_, block); }

 private:
  /// By warp, the latest event of each lane that has not ended.
  using Block = std::vector<std::vector<Event>>;

  /// Adds where each warp of the witness's block is.
  void addPlaces(Finding& finding) const;
  [[nodiscard]] Finding describeStop(const Witnesses& witnesses) const;
  [[nodiscard]] Finding describeDeadlock() const;

  const WitnessLog& log_;
  RunningBlocks<Block> running_;
  std::map<uint32_t, Witnesses> stops_;  ///< By site.
  Event latest_;
  uint32_t blocksFinished_ = 0;
};

}  // namespace warpwalk::analysis
