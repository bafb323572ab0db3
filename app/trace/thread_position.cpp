#include "trace/thread_position.hpp"

#include <algorithm>

namespace warpwalk {

PositionTracker::PositionTracker(const Program& program) : program_(program), contexts_(1) {}

void PositionTracker::move(WarpState& warp, const Event& event) {
  // Most of the time, the whole warp moves together.
  if (warp.groups.size() == 1 && warp.groups[0].lanes == event.lanes) {
    arrivals_.resize(1);
    const Position to = step(warp.groups[0].position, event.site);
    arrivals_[0] = {event.lanes, to};
    warp.groups[0].position = afterEvent(to);
    return;
  }

  // Take the moving lanes out of their groups. Lanes that arrive at the same position reconverge.
  arrivals_.clear();
  for (Group& group : warp.groups) {
    const LaneMask moving = group.lanes & event.lanes;
    if (moving == 0) continue;
    group.lanes &= ~moving;
    const Position to = step(group.position, event.site);
    auto arrival = std::ranges::find(arrivals_, to, &Group::position);
    if (arrival == arrivals_.end()) arrival = arrivals_.insert(arrival, {0, to});
    arrival->lanes |= moving;
  }

  std::erase_if(warp.groups, [](const Group& group) { return group.lanes == 0; });
  if (arrivals_.size() > 1) std::ranges::sort(arrivals_, {}, [](const Group& group) { return firstLane(group.lanes); });
  for (const Group& arrival : arrivals_) warp.groups.push_back({arrival.lanes, afterEvent(arrival.position)});
}

uint32_t PositionTracker::child(uint32_t parent, uint32_t loop, uint32_t site) {
  const auto [entry, added] = children_.try_emplace({parent, loop, site}, size32(contexts_));
  if (added) contexts_.push_back({parent, contexts_[parent].depth + 1, loop, site});
  return entry->second;
}

uint32_t PositionTracker::passAfter(uint32_t context) {
  if (contexts_[context].nextPass != kNone) return contexts_[context].nextPass;
  Context next = contexts_[context];
  ++next.pass;
  const uint32_t added = append(contexts_, next);
  contexts_[context].nextPass = added;
  return added;
}

uint32_t PositionTracker::enterLoops(uint32_t context, uint32_t loop) {
  if (loop == contexts_[context].loop) return context;
  const Loop& entered = program_.loops[loop];
  return child(enterLoops(context, entered.parent), loop, entered.firstSite);
}

Position PositionTracker::step(Position from, uint32_t site) {
  // Leave the loops that do not hold the site. In the one that remains, a move backwards begins the next pass.
  uint32_t context = from.context;
  while (!program_.loopHolds(contexts_[context].loop, site)) context = contexts_[context].parent;
  if (contexts_[context].loop != kNone && site <= from.site) context = passAfter(context);
  return {enterLoops(context, program_.sites[site].loop), site};
}

Position PositionTracker::afterEvent(Position at) {
  const SiteKind kind = program_.sites[at.site].kind;
  if (kind == SiteKind::Call) return {child(at.context, kNone, at.site), kNone};
  if (kind != SiteKind::Return) return at;

  // Go back to the site of the innermost call, out of any loops inside it.
  uint32_t call = at.context;
  while (contexts_[call].loop != kNone) call = contexts_[call].parent;
  return call == 0 ? at : Position{contexts_[call].parent, contexts_[call].site};
}

bool PositionTracker::before(Position a, Position b) const {
  // Climb to the nearest context that both are in, and compare them there by site. At equal sites, a call comes after
  // its own Call event, and a loop's passes come in order.
  using Key = std::pair<uint32_t, uint64_t>;
  Key keyA{a.site, 0};
  Key keyB{b.site, 0};
  const auto rise = [this](uint32_t& context, Key& key) {
    key = {contexts_[context].site, uint64_t{contexts_[context].pass} + 1};
    context = contexts_[context].parent;
  };

  while (a.context != b.context) {
    if (contexts_[a.context].depth >= contexts_[b.context].depth) {
      rise(a.context, keyA);
    } else {
      rise(b.context, keyB);
    }
  }
  return keyA < keyB;
}

uint32_t PositionTracker::passOf(Position position) const {
  for (uint32_t context = position.context; contexts_[context].loop != kNone; context = contexts_[context].parent) {
    if (!program_.loops[contexts_[context].loop].library) return contexts_[context].pass;
  }
  return kNone;
}

}  // namespace warpwalk
