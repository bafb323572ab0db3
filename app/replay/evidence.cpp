#include "replay/evidence.hpp"

#include <algorithm>

namespace warpwalk::replay {
namespace {

/// One time that a thread did a deed.
struct Occasion {
  Evidence::Act act;
  uint32_t barriers = 0;   ///< That the thread had passed by then,
  uint32_t warpSyncs = 0;  ///< and likewise.
};

std::vector<Occasion> occasionsOf(const Replay& replay, const ThreadAtSite& deed, uint32_t pass) {
  std::vector<Occasion> occasions;
  Occasion next{{deed}};
  const uint32_t lane = deed.thread.thread % kWarpSize;
  const EventLog& log = replay.record().log;
  for (const uint32_t index : replay.timeline().eventsOf(deed.thread)) {
    const Event& event = log.events[index];
    const Site& site = replay.program().sites[event.site];
    next.barriers += site.kind == SiteKind::Barrier ? 1 : 0;
    next.warpSyncs += site.isSyncWarp() ? 1 : 0;
    if (event.site != deed.site || (site.isAccess() && *log.wordsOf(event, lane) != deed.address)) continue;
    const uint32_t step = replay.timeline().stepOf(deed.thread, index);
    if (pass != kNone && replay.timeline().steps()[step].pass != pass) continue;
    Evidence::Act& act = occasions.emplace_back(next).act;
    act.step = step;
    if (!site.isAccess() || hasLane(event.flagged, lane) || site.kind == SiteKind::Atomic) continue;
    act.value = valueOfAccess(replay.program(), replay.map(), event, log.wordsOf(event, lane));
  }
  return occasions;
}

/// In a loop, only some of the times that two threads touch a cell race: those with no barrier between them.
std::pair<Occasion, Occasion> racingPair(const std::vector<Occasion>& ours, const std::vector<Occasion>& theirs) {
  const ThreadId one = ours[0].act.deed.thread;
  const ThreadId other = theirs[0].act.deed.thread;
  const bool oneWarp = one.thread / kWarpSize == other.thread / kWarpSize;
  for (const bool byWarp : {oneWarp, false}) {
    const auto phaseOf = [&](const Occasion& each) { return std::pair(each.barriers, byWarp ? each.warpSyncs : 0); };
    for (const Occasion& first : ours) {
      const auto second = std::ranges::lower_bound(theirs, phaseOf(first), {}, phaseOf);
      if (one.block == other.block && second != theirs.end() && phaseOf(*second) == phaseOf(first)) {
        return {first, *second};
      }
    }
  }
  return {ours[0], theirs[0]};
}

}  // namespace

Evidence::Evidence(const Replay& replay, const Finding& finding) {
  if (!replay.record().isKept()) return;
  // The picture has no cells of a thread's own arrays.
  if (const Array* array = replay.map().arrayAt(finding.address); array != nullptr && !isPrivate(array->space)) {
    cell = {ArrayKey::at(finding.address, finding.witness.block), cellAtAddress(*array, finding.address)};
  }
  if (finding.site >= replay.program().sites.size()) return;
  const std::vector<Occasion> ours = occasionsOf(replay, finding.witnessAtSite(), finding.pass);
  acts = {ours.empty() ? Act{finding.witnessAtSite()} : ours[0].act};
  if (!finding.rival || finding.rival->site >= replay.program().sites.size()) return;
  const std::vector<Occasion> theirs = occasionsOf(replay, *finding.rival, kNone);
  acts.push_back(theirs.empty() ? Act{*finding.rival} : theirs[0].act);
  if (ours.empty() || theirs.empty()) return;
  const auto [first, second] = racingPair(ours, theirs);
  acts = {first.act, second.act};
}

}  // namespace warpwalk::replay
