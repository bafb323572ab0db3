#pragma once

#include <algorithm>

#include "trace/events.hpp"
#include "trace/program.hpp"

namespace warpwalk::analysis {

/// The lanes that called one collective with one mask.
struct Meeting {
  uint32_t site = kNone;  ///< Of the first to come. Others may have come from other places.
  LaneMask mask = 0;
  LaneMask present = 0;
  LaneMask sources = 0;  ///< The lanes whose values a shuffle takes.
};

/// Works out who meets whom in one warp. A device may log a lane's arrival long before its partners come, so a meeting
/// is known to be over only when one of its lanes does something else.
class WarpMeetings {
 public:
  void arrive(const Program& program, const EventLog& batch, const Event& event);

  /// Call first for every event of the warp. Calls `visit(meeting)` for each that these lanes leave.
  template <class Visit>
  void leave(LaneMask lanes, Visit visit) {
    if ((waiting_ & lanes) == 0) return;
    LaneMask leaving = 0;
    for (const Meeting& meeting : open_) {
      if ((meeting.present & lanes) == 0) continue;
      visit(meeting);
      leaving |= meeting.present;
    }
    waiting_ &= ~leaving;
    std::erase_if(open_, [&](const Meeting& meeting) { return (meeting.present & leaving) != 0; });
  }

  [[nodiscard]] LaneMask waiting() const { return waiting_; }
  [[nodiscard]] const std::vector<Meeting>& open() const { return open_; }

 private:
  std::vector<Meeting> open_;
  LaneMask waiting_ = 0;
};

}  // namespace warpwalk::analysis
