#pragma once

#include <map>

#include "trace/launch.hpp"
#include "trace/range_log.hpp"
#include "trace/thread_position.hpp"

namespace warpwalk {

/// The hardware, or a random schedule, may split a warp where the source code does not, so that one step of the warp
/// arrives as several events, called fragments. This joins the fragments of a warp that have the same Position.
///
/// A warp's events are held back for as long as no other warp can depend on them: until it makes a synchronising
/// access, leaves a collective or a barrier, or ends. The output therefore still respects happens-before.
class FragmentMerger final : public EventSink {
 public:
  FragmentMerger(const Launch& launch, EventSink& sink);

  /// Takes one event, with the words that its lanes logged.
  void add(const Event& event, const uint64_t* words);
  void add(const RangeLog& log, const Event& event);
  void consume(const EventLog& batch) override;
  /// Passes on every event that is still held back. Call it after the last event.
  void finish();

 private:
  struct Fragment {
    Position position;
    Event event;     ///< Its `firstWord` is an index into Warp::words.
    LaneMask lanes;  ///< The event's lanes that are at this position.
  };

  struct Warp {
    PositionTracker::WarpState positions;
    std::vector<Fragment> held;
    std::vector<uint64_t> words;    ///< The words of the held events.
    LaneMask atBarrier = 0;         ///< The lanes whose latest event was a barrier.
    LaneMask atCollective = 0;      ///< The lanes whose latest event was a collective.
    LaneMask atPartialBarrier = 0;  ///< The lanes that wait at one for the rest of their warp.
    LaneMask ended = 0;
  };

  struct Block {
    std::vector<Warp> warps;
    uint32_t exited = 0;     ///< The number of threads that have ended.
    uint32_t gridWaits = 0;  ///< How often its thread 0 has begun to wait for the grid.
  };

  /// Merges the held fragments, and passes them on in program order.
  void release(Warp& warp);
  void release(Block& block);

  const Launch& launch_;
  EventSink& sink_;
  PositionTracker tracker_;
  std::map<uint32_t, Block> blocks_;  ///< The blocks that are running, by their index.
  uint32_t gridWaitsOver_ = 0;        ///< How many of the waits for the grid some block is known to have left.
  EventLog batch_;                    ///< Merged events that have not been sent to the sink yet.
  EventLog unpacked_;
};

}  // namespace warpwalk
