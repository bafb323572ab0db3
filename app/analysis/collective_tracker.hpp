#pragma once

#include <algorithm>

#include "trace/events.hpp"
#include "trace/program.hpp"

namespace warpwalk::analysis {

/// The lanes of one warp that have called the same warp function with the same mask, and so take part together.
struct CollectiveCall {
  uint32_t site = kNone;  ///< The site of the first lane to arrive. Others may have called it at other sites.
  LaneMask mask = 0;      ///< The member mask that the lanes passed.
  LaneMask callers = 0;   ///< The lanes that have arrived.
  LaneMask sources = 0;   ///< For a shuffle, the lanes whose values the callers take.
};

/// Works out which lanes of one warp take part in each call of a warp function. A device may log a lane's arrival long
/// before its partners arrive, so a call is known to be over only when one of its lanes does something else.
class CollectiveTracker {
 public:
  /// Call for an event at a collective, after `leave`.
  void arrive(const Program& program, const EventLog& batch, const Event& event);

  /// Call first for every event of the warp. Ends each call that any of these lanes is in, and calls `visit(call)`.
  template <class Visit>
  void leave(LaneMask lanes, Visit visit) {
    if ((waiting_ & lanes) == 0) return;

    LaneMask leaving = 0;
    for (const CollectiveCall& call : openCalls_) {
      if ((call.callers & lanes) == 0) continue;
      visit(call);
      leaving |= call.callers;
    }
    waiting_ &= ~leaving;
    std::erase_if(openCalls_, [&](const CollectiveCall& call) { return (call.callers & leaving) != 0; });
  }

  /// The lanes that are in one of the open calls.
  [[nodiscard]] LaneMask waiting() const { return waiting_; }
  /// The calls that are not yet known to be over.
  [[nodiscard]] const std::vector<CollectiveCall>& openCalls() const { return openCalls_; }

 private:
  CollectiveCall& findOrOpenCall(const Program& program, uint32_t site, LaneMask mask);

  std::vector<CollectiveCall> openCalls_;
  LaneMask waiting_ = 0;
};

}  // namespace warpwalk::analysis
