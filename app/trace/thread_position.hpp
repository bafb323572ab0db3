#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "trace/events.hpp"
#include "trace/program.hpp"

namespace warpwalk {

/// Where a thread is in its run: a site, and the loop iterations and recursive calls that the thread is in. Two events
/// with the same position are the same step of the textbook picture, however the hardware split or ordered the warps.
struct Position {
  /// The PositionTracker's number for those iterations and calls. 0 is outside all of them.
  uint32_t context = 0;
  uint32_t site = kNone;

  bool operator==(const Position&) const = default;
};

/// Follows threads from site to site. It needs no events at the ends of loops: sites are in program order, so a thread
/// that moves backwards has begun the next iteration, or *pass*, of the innermost loop that holds both sites.
class PositionTracker {
 public:
  /// Lanes of one warp that are at the same position.
  struct Group {
    LaneMask lanes = 0;
    Position position;
  };
  /// The positions of one warp's lanes. The caller keeps one of these for each warp.
  struct WarpState {
    std::vector<Group> groups{{kAllLanes, {}}};
  };

  explicit PositionTracker(const Program& program);

  /// Moves the event's lanes to its site, and calls `visit(lanes, position)` for each position that they arrive at.
  template <class Visit>
  void advance(WarpState& warp, const Event& event, Visit visit) {
    move(warp, event);
    for (const Group& arrival : arrivals_) visit(arrival.lanes, arrival.position);
  }

  /// Whether a thread that reaches both would reach `a` first.
  [[nodiscard]] bool before(Position a, Position b) const;
  /// Returns the pass, from 0, of the innermost loop of the user's code, or kNone outside any such loop.
  [[nodiscard]] uint32_t passOf(Position position) const;

 private:
  /// One pass of a loop, or one recursive call. Contexts form a tree, whose root is context 0.
  struct Context {
    uint32_t parent = kNone;
    uint32_t depth = 0;
    uint32_t loop = kNone;  ///< An index into Program::loops, or kNone for a call and for the root.
    uint32_t site = 0;      ///< The loop's first site, or the call's site.
    uint32_t pass = 0;
    uint32_t nextPass = kNone;  ///< The context of the following pass, once a thread has begun it.
  };

  /// Updates the warp's groups for an event, and fills `arrivals_`.
  void move(WarpState& warp, const Event& event);
  /// Returns the position of a thread whose next site after `from` is `site`.
  Position step(Position from, uint32_t site);
  /// Enters or leaves a recursive call if the site at this position does so.
  Position afterEvent(Position at);
  /// Finds or makes the context of a loop's first pass, or of a call, inside `parent`.
  uint32_t child(uint32_t parent, uint32_t loop, uint32_t site);
  /// Finds or makes the context of the same loop's next pass.
  uint32_t passAfter(uint32_t context);
  /// Returns the context after entering `loop`, and any loops between `context` and it.
  uint32_t enterLoops(uint32_t context, uint32_t loop);

  const Program& program_;
  std::vector<Context> contexts_;
  /// The results of `child`, by its arguments.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> children_;
  std::vector<Group> arrivals_;  ///< Where the lanes of the latest event arrived.
};

}  // namespace warpwalk
