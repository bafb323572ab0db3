#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "trace/events.hpp"
#include "trace/program.hpp"

namespace warpwalk {

/// Where a thread is in its run: the passes and recursive calls that it is in, and a site. Two events with the same
/// position are the same event of the textbook picture, however the hardware split or ordered the warps.
struct Position {
  uint32_t context = 0;
  uint32_t site = kNone;

  bool operator==(const Position&) const = default;
};

/// Follows threads from site to site. It needs no events at the ends of loops: sites are in program order, so a thread
/// that moves backwards has begun the next pass of the innermost loop that holds both sites.
class PositionTracker {
 public:
  struct Group {
    LaneMask lanes = 0;
    Position position;
  };
  struct WarpState {
    std::vector<Group> groups{{kAllLanes, {}}};
  };

  explicit PositionTracker(const Program& program);

  /// Moves the event's lanes to its site, and calls `visit(lanes, position)` for each set that arrives together.
  template <class Visit>
  void advance(WarpState& warp, const Event& event, Visit visit) {
    move(warp, event);
    for (const Group& arrival : arrivals_) visit(arrival.lanes, arrival.position);
  }

  /// Whether a thread that reaches both would reach `a` first.
  [[nodiscard]] bool before(Position a, Position b) const;
  /// The pass, from 0, of the innermost loop of the user's code; kNone outside any.
  [[nodiscard]] uint32_t passOf(Position position) const;

 private:
  /// One pass of a loop, or one recursive call.
  struct Context {
    uint32_t parent = kNone;
    uint32_t depth = 0;
    uint32_t loop = kNone;
    uint32_t site = 0;  ///< The loop's first site, or the call's.
    uint32_t pass = 0;
    uint32_t nextPass = kNone;
  };

  void move(WarpState& warp, const Event& event);
  Position step(Position from, uint32_t site);
  Position afterEvent(Position at);
  uint32_t child(uint32_t parent, uint32_t loop, uint32_t site);
  uint32_t passAfter(uint32_t context);
  uint32_t enterLoops(uint32_t context, uint32_t loop);

  const Program& program_;
  std::vector<Context> contexts_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> children_;
  std::vector<Group> arrivals_;  ///< Of the latest event.
};

}  // namespace warpwalk
