#pragma once

#include <map>

#include "trace/launch.hpp"
#include "trace/thread_position.hpp"

namespace warpwalk {

/// Hardware, or a random schedule, may split a warp where the source does not. This joins the events of one warp that
/// have the same position.
///
/// A warp's events are held back for as long as no other warp can depend on them: until it makes a synchronising
/// access, leaves a collective or a barrier, or ends. The output therefore still respects happens-before.
class FragmentMerger final : public EventSink {
 public:
  FragmentMerger(const Launch& launch, EventSink& sink);

  void add(const Event& event, const uint64_t* words);
  void consume(const EventLog& batch) override;
  /// Passes on all that is held.
  void finish();

 private:
  struct Fragment {
    Position position;
    Event event;     ///< Its words are the warp's.
    LaneMask lanes;  ///< Those of the event that are at this position.
  };

  struct Warp {
    PositionTracker::WarpState positions;
    std::vector<Fragment> held;
    std::vector<uint64_t> words;
    LaneMask atBarrier = 0;
    LaneMask atCollective = 0;
  };

  struct Block {
    std::vector<Warp> warps;
    uint32_t exited = 0;
  };

  void release(Warp& warp);
  void release(Block& block);

  const Launch& launch_;
  EventSink& sink_;
  PositionTracker tracker_;
  std::map<uint32_t, Block> blocks_;
  EventLog batch_;
};

}  // namespace warpwalk
