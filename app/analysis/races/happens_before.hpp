#pragma once

#include <array>
#include <map>

#include "analysis/checks/warp_meetings.hpp"
#include "analysis/races/vector_clock.hpp"
#include "trace/launch.hpp"

namespace warpwalk::analysis {

/// Packs a thread into one word, with its block above its warp above its lane.
class ThreadCodes {
 public:
  enum class Distance : uint8_t { Warp, Block, Grid };

  explicit ThreadCodes(const Launch& launch) : blockShift_(std::bit_width(launch.warpsPerBlock() * kWarpSize - 1)) {}

  [[nodiscard]] uint32_t codeOf(ThreadId id) const { return id.block << blockShift_ | id.thread; }
  [[nodiscard]] ThreadId threadOf(uint32_t code) const {
    return {code >> blockShift_, code & ((1U << blockShift_) - 1)};
  }
  /// The smallest group that holds threads whose codes differ in these bits.
  [[nodiscard]] Distance distanceOf(uint32_t differences) const {
    return differences < kWarpSize           ? Distance::Warp
           : differences >> blockShift_ == 0 ? Distance::Block
                                             : Distance::Grid;
  }

 private:
  uint32_t blockShift_;
};

/// When an access was made, by the clock of its thread's block.
struct Stamp {
  uint32_t thread = 0;  ///< Its code.
  uint32_t time = 0;    ///< From 1.
};

/// An address through which something has been released.
struct Flag {
  uint32_t number = 0;  ///< From 1.
  VectorClock forAll;
  std::map<uint32_t, VectorClock> forBlock;  ///< What came after __threadfence_block().
};

/// What each thread of one block knows to have happened. Barriers and __syncwarp need only a few numbers, and vector
/// clocks come in with the first fence. A thread that has ended counts as having come to each of them.
class BlockOrdering {
 public:
  BlockOrdering(const Launch& launch, ThreadCodes codes, uint32_t block);

  /// Call for every event of the block, before any of the questions below about it.
  void follow(const EventLog& batch, const Event& event);

  [[nodiscard]] uint32_t now() const { return now_; }
  [[nodiscard]] bool isOwn(Stamp stamp) const {
    return codes_.distanceOf(stamp.thread ^ firstCode_) != ThreadCodes::Distance::Grid;
  }
  [[nodiscard]] bool isBeforeBarrier(Stamp stamp) const { return stamp.time < barrierTime_ && isOwn(stamp); }
  /// Whether an access happens before what this thread does now. `flag` is null unless both are to that flag.
  [[nodiscard]] bool precedes(Stamp stamp, uint32_t thread, const Flag* flag) const {
    return stamp.thread == (firstCode_ | thread) || isBeforeBarrier(stamp) ||
           (hasFinerOrder_ && precedesSinceBarrier(stamp, thread, flag));
  }

  /// Whether an atomic or volatile write by this thread would release anything.
  [[nodiscard]] bool hasFenced(uint32_t thread) const;
  void acquire(uint32_t thread, const Flag& flag);
  /// With `itself`, the write is its own fence.
  void release(uint32_t thread, Flag& flag, bool itself);

 private:
  struct Knowledge {
    VectorClock acquired;
    VectorClock fencedForAll;
    VectorClock fencedForBlock;

    void operator|=(const Knowledge& other);
  };

  struct Warp {
    WarpMeetings meetings;
    LaneMask atBarrier = 0;
    uint32_t syncTime = 0;  ///< Of the latest __syncwarp that named all its lanes.
    /// For each lane, when it last heard from each other one. Empty until a __syncwarp names only some.
    std::vector<std::array<uint32_t, kWarpSize>> heard;
    /// By lane. Empty while each knows just what the whole block does.
    std::vector<Knowledge> knowledge;
  };

  [[nodiscard]] bool precedesSinceBarrier(Stamp stamp, uint32_t thread, const Flag* flag) const;
  [[nodiscard]] const Knowledge& knowledgeOf(uint32_t thread) const;
  Knowledge& ownKnowledgeOf(uint32_t thread);
  /// All that happens before what the thread does next.
  VectorClock pastOf(uint32_t thread);
  void passBarrier();
  void passSyncWarp(uint32_t index, LaneMask mask);

  const Launch& launch_;
  ThreadCodes codes_;
  uint32_t block_;
  uint32_t firstCode_;
  uint32_t now_ = 1;
  uint32_t barrierTime_ = 0;
  bool hasFinerOrder_ = false;  ///< Than that of barriers.
  Knowledge common_;
  std::vector<Warp> warps_;
};

}  // namespace warpwalk::analysis
