#include "analysis/values/value_tracker.hpp"

#include <algorithm>

namespace warpwalk::analysis {
namespace {

/// After this many blocks, no more are followed only to confirm a mistake that is known.
constexpr uint32_t kBlocksForKnownMistakes = 256;
/// The blocks that are followed at one time may take this much memory.
constexpr uint64_t kMostFollowedBytes = kGiB;

/// A trial run and a serial version need no such precision, and a library's own kernel is not the user's to fix.
bool followsValues(const ObserverContext& context) {
  return context.options.checksCooperation && context.launch.program.line.line != 0;
}

}  // namespace

bool followsEveryBlock(const ObserverContext& context) {
  return followsValues(context) && hasSilentRisks(context.launch);
}

ValueTracker::ValueTracker(const ObserverContext& context, Origins& origins)
    : launch_(context.launch),
      map_(context.map),
      witnessLog_(context.witnessLog),
      origins_(origins),
      passLimit_(context.options.limits.passesPerThread(context.launch)),
      enabled_(followsValues(context)),
      followsAll_(followsEveryBlock(context)),
      followsAny_(followsAll_) {
  // A block that does something suspect while it runs ahead will run again in its turn, and is followed then.
  if (context.screensBlocks) enabled_ = followsAll_;
}

bool ValueTracker::callsForFollowing(const EventLog& batch, const Event& event, const Site& site,
                                     std::span<const UnsetLoad> unsetLoads) const {
  if (followsAll_) return true;
  if (site.isShuffle()) {
    bool leavesMask = false;
    batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      leavesMask = leavesMask || sourceOutsideMask(site, lane, words[0]).has_value();
    });
    return leavesMask;
  }

  // An invalid access may come from an index that has overflowed.
  const auto isUndecided = [](const UnsetLoad& load) { return !load.origin->use && !load.origin->lostTrack; };
  const bool isSuspect = !unsetLoads.empty() || (site.isAccess() && event.flagged != 0);
  return blocksFollowed_ < kBlocksForKnownMistakes ? isSuspect : std::ranges::any_of(unsetLoads, isUndecided);
}

ValueTracker::Followed& ValueTracker::catchUp(const EventLog& batch, const Event& event) {
  Followed& block = followed_[event.block];
  followsAny_ = true;
  ++blocksFollowed_;
  const EventLog* earlier = witnessLog_.eventsSoFar(event.block);
  if (earlier == nullptr) return block;

  if (!code_) code_.emplace(launch_, map_);
  if (spare_.empty()) {
    if (followedBytes_ > kMostFollowedBytes) return block;
    spare_.push_back(std::make_unique<BlockTaints>(launch_, map_, *code_, origins_, passLimit_));

    // A thread has a value and a taint in each row, and a flag for each byte of its local memory.
    const uint64_t rowBytes = uint64_t{code_->code().rowCount} * (sizeof(uint64_t) + sizeof(Taint));
    followedBytes_ += launch_.threadsPerBlock() * (rowBytes + 2 * uint64_t{launch_.program.localBytes});
  }
  block.taints = std::move(spare_.back());
  spare_.pop_back();
  block.taints->start(event.block);
  if (followsAll_) return block;

  const auto replay = [&](const EventLog& log, const Event& each) {
    block.taints->follow(log, each, {});
    if (launch_.program.sites[each.site].endsThread()) block.endedThreads += laneCount(each.lanes);
  };
  for (const Event& each : earlier->events) replay(*earlier, each);
  for (const Event* each = batch.events.data(); each != &event; ++each) {
    if (each->block == event.block) replay(batch, *each);
  }
  return block;
}

void ValueTracker::track(const EventLog& batch, const Event& event, const Site& site,
                         std::span<const UnsetLoad> unsetLoads) {
  const auto found = followed_.find(event.block);
  Followed* block = found != followed_.end() ? &found->second : nullptr;
  if (block == nullptr && enabled_ && callsForFollowing(batch, event, site, unsetLoads)) block = &catchUp(batch, event);
  if (block == nullptr || block->taints == nullptr) {
    for (const UnsetLoad& load : unsetLoads) load.origin->lostTrack = true;
    return;
  }

  block->taints->follow(batch, event, unsetLoads);
  if (!site.endsThread()) return;
  block->endedThreads += laneCount(event.lanes);
  if (site.kind != SiteKind::Exit) block->taints->loseTrack();
  if (block->endedThreads < launch_.threadsPerBlock()) return;

  spare_.push_back(std::move(block->taints));
  followed_.erase(event.block);
  followsAny_ = followsAll_ || !followed_.empty();
}

void ValueTracker::finish() {
  for (auto& [index, block] : followed_) {
    if (block.taints != nullptr) block.taints->loseTrack();
  }
}

}  // namespace warpwalk::analysis
