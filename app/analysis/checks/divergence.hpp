#pragma once

#include "analysis/checks/thread_groups.hpp"
#include "analysis/checks/warp_meetings.hpp"
#include "analysis/observer.hpp"
#include "analysis/running_blocks.hpp"
#include "trace/thread_position.hpp"

namespace warpwalk::analysis {

/// Finds barriers that not all of a block's threads come to, and collectives whose mask does not fit their lanes.
class Divergence final : public Observer {
 public:
  Divergence(const Launch& launch, const MemoryMap& map);

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override;

 private:
  enum class Fault : uint8_t {
    TwoBarriers,
    PassedBarrier,
    CallerNotInMask,
    NamedLaneAbsent,
    ShuffleFromAbsent,
    SkippedAndEnded,  ///< Only a note, since hardware does not wait for them.
  };

  struct Warp {
    PositionTracker::WarpState positions;  ///< For a lane that has ended, that of its last action.
    WarpMeetings meetings;
    LaneMask atBarrier = 0;
    LaneMask ended = 0;
    LaneMask trapped = 0;
    LaneMask failedTest = 0;  ///< In their latest event.
    bool reported = false;
  };

  /// What follows a block's or a warp's first mistake has the same cause, so it is not reported.
  struct Block {
    Block(const Launch& launch, uint32_t number) : index(number), warps(launch.warpsPerBlock()) {}

    uint32_t index;
    std::vector<Warp> warps;
    bool reported = false;
    bool noted = false;
  };

  /// One mistake at one site, as the lowest thread shows it.
  struct Case {
    ThreadId witness{kNone, kNone};
    uint32_t pass = kNone;
    LaneMask mask = 0;
    std::optional<Parties> threadGroups;
    uint64_t threads = 0;
  };

  /// Lanes that have ended without coming to a place.
  struct Absent {
    LaneMask wentPast = 0;
    LaneMask skipped = 0;  ///< They failed a test before it, and had nothing more to do.
  };

  void follow(const EventLog& batch, const Event& event);
  [[nodiscard]] Absent absentFrom(Position place, const Warp& warp) const;
  void checkBarrier(Block& block);
  void checkMeeting(Block& block, uint32_t index, const Meeting& meeting, bool stuck);
  void note(Fault fault, Position place, ThreadId witness, const Parties& threadGroups, LaneMask mask = 0);
  [[nodiscard]] Finding describe(Fault fault, uint32_t site, const Case& found) const;

  bool needed_ = false;
  /// By loop: the first site after its test has failed. Those between the loop and that are on the way to a return.
  std::vector<uint32_t> sitesAfterLoops_;
  PositionTracker tracker_;
  RunningBlocks<Block> blocks_;
  std::map<std::pair<Fault, uint32_t>, Case> cases_;
};

}  // namespace warpwalk::analysis
