#include "replay/phases.hpp"

#include <algorithm>

namespace warpwalk::replay {
namespace {

/// With more phases than this, the middle passes of loops are joined.
constexpr size_t kMostPhases = 24;
/// This many passes at the start of such a loop keep their own phases, so that the repetition can be seen.
constexpr size_t kLeadingPasses = 2;

/// Returns the user's loops around a site, outermost first.
std::vector<uint32_t> usersLoopsAround(const Program& program, const Site& site) {
  std::vector<uint32_t> loops;
  for (uint32_t loop = site.loop; loop != kNone; loop = program.loops[loop].parent) {
    if (!program.loops[loop].library) loops.insert(loops.begin(), loop);
  }
  return loops;
}

bool doesWork(const Site& site) { return site.isAccess() || site.kind == SiteKind::Collective; }

}  // namespace

Phases::Phases(const Replay& replay) {
  findVisits(replay);
  findEnds(replay);
  if (ends_.size() <= kMostPhases) return;
  for (const Visit& visit : visits_) {
    if (visit.hasBarrier && visit.parent == kNone) joinMiddlePasses(visit);
  }
}

void Phases::findVisits(const Replay& replay) {
  const Timeline& timeline = replay.timeline();
  const std::vector<Step>& steps = timeline.steps();
  std::map<uint32_t, std::vector<uint32_t>> loopsBySite;
  std::vector<uint32_t> open;
  innermost_.assign(steps.size(), kNone);

  for (uint32_t step = 1; step < timeline.lastStep(); ++step) {
    const Site& site = *replay.siteOf(step);
    const auto [known, isNew] = loopsBySite.try_emplace(steps[step].site);
    if (isNew) known->second = usersLoopsAround(replay.program(), site);
    const std::vector<uint32_t>& loops = known->second;

    // Leave the loops that do not hold the site. In the one that remains, a move backwards begins the next pass.
    size_t depth = 0;
    while (depth < std::min(open.size(), loops.size()) && visits_[open[depth]].loop == loops[depth]) ++depth;
    open.resize(depth);
    if (depth == 1 && steps[step].site < steps[step - 1].site) visits_[open[0]].passStarts.push_back(step);
    for (; depth < loops.size(); ++depth) {
      open.push_back(append(visits_, {.loop = loops[depth], .parent = depth > 0 ? open.back() : kNone, .first = step}));
    }

    for (const uint32_t visit : open) {
      visits_[visit].last = step;
      visits_[visit].hasBarrier = visits_[visit].hasBarrier || isBarrierStep(site);
    }
    if (!open.empty()) innermost_[step] = open.back();
  }
}

uint32_t Phases::barrierFreeVisitAt(uint32_t step) const {
  uint32_t outermost = kNone;
  for (uint32_t visit = innermost_[step]; visit != kNone && !visits_[visit].hasBarrier; visit = visits_[visit].parent) {
    outermost = visit;
  }
  return outermost;
}

void Phases::findEnds(const Replay& replay) {
  // The edge of a loop ends a phase only once more work follows it. Otherwise the barrier after it does.
  const uint32_t lastStep = replay.timeline().lastStep();
  bool hasWork = false;
  std::optional<uint32_t> loopEdge;
  for (uint32_t step = 1; step < lastStep; ++step) {
    const Site& site = *replay.siteOf(step);
    if (hasWork && !loopEdge && barrierFreeVisitAt(step) != barrierFreeVisitAt(step - 1)) loopEdge = step - 1;
    if (doesWork(site)) {
      if (loopEdge) ends_.push_back(*loopEdge);
      loopEdge.reset();
      hasWork = true;
    } else if (isBarrierStep(site) && hasWork) {
      ends_.push_back(step);
      loopEdge.reset();
      hasWork = false;
    }
  }
  if (hasWork) ends_.push_back(lastStep - 1);
}

void Phases::joinMiddlePasses(const Visit& visit) {
  const auto endsFrom = [&](uint32_t step) { return std::ranges::lower_bound(ends_, step); };
  const auto afterVisit = endsFrom(visit.last + 1);
  if (visit.passStarts.size() <= kLeadingPasses || afterVisit == ends_.begin()) return;

  // A loop's very last pass may only fail its test, so the one to keep is the last in which a phase ends.
  const auto afterLastPass = std::ranges::upper_bound(visit.passStarts, *std::prev(afterVisit));
  if (afterLastPass == visit.passStarts.begin()) return;
  const auto first = endsFrom(visit.passStarts[kLeadingPasses - 1]);
  const auto end = endsFrom(*std::prev(afterLastPass));
  if (first < end) ends_.erase(first, std::prev(end));
}

size_t Phases::phaseOf(uint32_t step) const { return std::ranges::lower_bound(ends_, step) - ends_.begin(); }

std::optional<uint32_t> Phases::endOfLoop(uint32_t step) const {
  // A loop that begins with the next step comes first, since the user can see it coming.
  const auto next = std::ranges::upper_bound(visits_, step, {}, &Visit::first);
  if (next != visits_.end() && next->first == step + 1) return next->last;
  for (uint32_t visit = innermost_[step]; visit != kNone; visit = visits_[visit].parent) {
    if (visits_[visit].last > step) return visits_[visit].last;
  }
  return next != visits_.end() ? std::optional(next->last) : std::nullopt;
}

std::optional<uint32_t> Phases::beforeLoop(uint32_t step) const {
  if (innermost_[step] != kNone) return visits_[innermost_[step]].first - 1;
  auto latest = std::ranges::upper_bound(visits_, step, {}, &Visit::first);
  while (latest != visits_.begin()) {
    --latest;
    if (latest->parent == kNone) return latest->first - 1;
  }
  return std::nullopt;
}

bool Phases::shareBarrierFreeLoop(uint32_t step, uint32_t later) const {
  const uint32_t visit = barrierFreeVisitAt(step);
  return visit != kNone && later <= visits_[visit].last;
}

}  // namespace warpwalk::replay
