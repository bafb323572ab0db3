#pragma once

#include <map>

#include "trace/launch.hpp"
#include "trace/thread_position.hpp"

namespace warpwalk::gpu {

/// Hardware may split a warp where the source does not. This joins the events of one warp that have the same position.
///
/// A warp's events are held back for as long as no other warp can depend on them: until it makes a synchronising
/// access, leaves a collective or a barrier, or ends. The output therefore still respects happens-before.
class FragmentMerger {
 public:
  FragmentMerger(const Launch& launch, EventSink& sink);

  /// `words` must stay valid until `finish`.
  void add(const Event& event, const uint64_t* words);
  /// Passes on all that is held.
  void finish();

 private:
  struct Fragment {
    Position position;
    Event event;
    LaneMask lanes;  ///< Those of the event that are at this position.
    const uint64_t* words;
  };

  struct Warp {
    PositionTracker::WarpState positions;
    std::vector<Fragment> held;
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

}  // namespace warpwalk::gpu
