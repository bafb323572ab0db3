#pragma once

#include "analysis/observer.hpp"
#include "analysis/values/block_taints.hpp"

namespace warpwalk::analysis {

/// Whether a ValueTracker follows each of the launch's blocks from its start.
bool followsEveryBlock(const ObserverContext& context);

/// Decides which blocks of a launch are followed instruction by instruction, which costs about as much as running them.
/// That is all of them if the kernel `hasSilentRisks`. Otherwise it is only a block that does something suspect, which
/// is then caught up with from the events in the witness log.
class ValueTracker {
 public:
  ValueTracker(const ObserverContext& context, Origins& origins);

  /// Must get each event of the launch, with the lanes in which it loads unset memory.
  void consume(const EventLog& batch, const Event& event, const Site& site, std::span<const UnsetLoad> unsetLoads) {
    const bool suspect = !unsetLoads.empty() || site.isShuffle() || (event.flagged != 0 && site.isAccess());
    if (suspect || followsAny_) track(batch, event, site, unsetLoads);
  }
  /// Call it after the last event. What the blocks that did not end would have done is not known.
  void finish();

 private:
  struct Followed {
    std::unique_ptr<BlockTaints>
        taints;  ///< Null if the block's earlier events are not all there, or if memory is short.
    uint32_t endedThreads = 0;
  };

  void track(const EventLog& batch, const Event& event, const Site& site, std::span<const UnsetLoad> unsetLoads);
  /// Whether following the event's block could change what is reported.
  [[nodiscard]] bool callsForFollowing(const EventLog& batch, const Event& event, const Site& site,
                                       std::span<const UnsetLoad> unsetLoads) const;
  /// Begins to follow a block, and brings it up to just before this event.
  Followed& catchUp(const EventLog& batch, const Event& event);

  const Launch& launch_;
  const MemoryMap& map_;
  const WitnessLog& witnessLog_;
  Origins& origins_;
  uint32_t passLimit_;
  bool enabled_;
  bool followsAll_;
  bool followsAny_;  ///< Whether all blocks are followed, or one that is running is.
  uint32_t blocksFollowed_ = 0;
  uint64_t followedBytes_ = 0;  ///< The memory of all BlockTaints, at most.
  std::optional<TaintCode> code_;
  std::map<uint32_t, Followed> followed_;
  std::vector<std::unique_ptr<BlockTaints>> spare_;  ///< Those of blocks that have ended, kept for their memory.
};

}  // namespace warpwalk::analysis
