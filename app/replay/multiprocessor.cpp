#include "replay/multiprocessor.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace warpwalk::replay {
namespace {

using Doing = SchedulerPlay::Spell::Doing;
using Wait = WarpStretch::Wait;

/// The shares are measured over this many times the span that is shown, after as long again to get under way.
constexpr double kMeasuredSpans = 3;
/// Each stretch takes at least a cycle, so that time always moves on.
constexpr double kShortestIssueNs = 0.5;

class SchedulerModel {
 public:
  SchedulerModel(const TypicalWarp& warp, SchedulerPlay::Work work, SchedulerPlay& play)
      : warp_(warp), work_(work), play_(play) {
    // The multiprocessor deals its warps out to the schedulers in turn, and this one gets the first.
    for (uint32_t index = 0; index < work.residentBlocks * work.warpsPerBlock; index += SchedulerPlay::kSchedulers) {
      warps_.push_back({.seat = index / work.warpsPerBlock});
    }
    play.places.resize(warps_.size());

    // A warp that never waits for memory still needs it for what it stores at its end.
    const auto waits = std::ranges::count(warp.stretches, Wait::Memory, &WarpStretch::wait);
    memoryNsPerUse_ = SchedulerPlay::kSchedulers * warp.memoryNs / static_cast<double>(std::max<ptrdiff_t>(waits, 1));
    onlyStores_ = waits == 0;

    // Where other schedulers get whole blocks of their own, this one sees only some of the arrivals.
    const uint32_t seats = std::min(work.residentBlocks, size32(warps_));
    blocksPerArrival_ = static_cast<double>(work.residentBlocks) / seats;
    for (uint32_t seat = 0; seat <= warps_.back().seat; ++seat) admitBlock(seat, 0);
  }

  /// Lets the warp that has been ready longest issue, again and again.
  void playUntil(double endNs) {
    while (true) {
      const auto next = std::ranges::min_element(warps_, {}, &Warp::readyAt);
      if (std::max(next->readyAt, schedulerFreeAt_) >= endNs) return;
      issue(*next);
    }
  }

 private:
  struct Warp {
    uint32_t seat = 0;  ///< Which of the resident blocks it belongs to.
    uint32_t block = 0;
    size_t stretch = 0;
    double readyAt = INFINITY;  ///< It is infinite while the warp waits for others, or has ended.
    double stoppedAt = 0;       ///< When it came to its barrier or its end.
  };

  void note(const Warp& warp, Doing doing, TimeSpan time) {
    if (time.end > time.start) play_.places[&warp - warps_.data()].push_back({time, doing, warp.block});
  }

  std::span<Warp> warpsIn(uint32_t seat) { return std::span(std::ranges::equal_range(warps_, seat, {}, &Warp::seat)); }

  void admitBlock(uint32_t seat, double freeAt) {
    if (warpsIn(seat).empty() || arrivals_ * blocksPerArrival_ >= static_cast<double>(work_.blocks)) return;
    const double arrival = std::max(freeAt, nextArrivalAt_);
    nextArrivalAt_ = arrival + warp_.startNs * blocksPerArrival_;
    for (Warp& warp : warpsIn(seat)) warp = {.seat = seat, .block = arrivals_, .readyAt = arrival};
    ++arrivals_;
  }

  /// Returns when memory has served one more request.
  double useMemory(double askedAt) {
    const double start = std::max(askedAt, play_.memoryBusy.empty() ? 0 : play_.memoryBusy.back().end);
    play_.memoryBusy.push_back({start, start + memoryNsPerUse_});
    return start + memoryNsPerUse_;
  }

  void issue(Warp& warp) {
    const WarpStretch& stretch = warp_.stretches[warp.stretch];
    const double start = std::max(warp.readyAt, schedulerFreeAt_);
    schedulerFreeAt_ = start + std::max<double>(stretch.issueNs, kShortestIssueNs);
    note(warp, Doing::AwaitingTurn, {warp.readyAt, start});
    note(warp, Doing::Issuing, {start, schedulerFreeAt_});
    play_.issuing.push_back({start, schedulerFreeAt_});

    const bool isLast = warp.stretch + 1 == warp_.stretches.size();
    const bool usesMemory = stretch.wait == Wait::Memory || (isLast && onlyStores_ && memoryNsPerUse_ > 0);
    warp.readyAt = std::max(schedulerFreeAt_ + stretch.waitNs, usesMemory ? useMemory(schedulerFreeAt_) : 0);
    note(warp, usesMemory ? Doing::AwaitingMemory : Doing::AwaitingResult, {schedulerFreeAt_, warp.readyAt});

    warp.stretch = isLast ? 0 : warp.stretch + 1;
    const bool ends = isLast && warp_.isWhole;
    if (ends || stretch.wait == Wait::Barrier) meet(warp, ends);
  }

  /// Stops a warp until the others of its block have come to the same barrier, or to their end.
  void meet(Warp& warp, bool ends) {
    warp.stoppedAt = std::exchange(warp.readyAt, INFINITY);
    const std::span<Warp> block = warpsIn(warp.seat);
    if (std::ranges::any_of(block, [](const Warp& each) { return std::isfinite(each.readyAt); })) return;

    const double last = std::ranges::max(block, {}, &Warp::stoppedAt).stoppedAt;
    if (ends) return admitBlock(warp.seat, last + warp_.turnoverNs);
    for (Warp& each : block) {
      note(each, Doing::AtBarrier, {each.stoppedAt, last});
      each.readyAt = last;
    }
  }

  const TypicalWarp& warp_;
  SchedulerPlay::Work work_;
  SchedulerPlay& play_;
  std::vector<Warp> warps_;
  double memoryNsPerUse_ = 0;
  bool onlyStores_ = false;
  double blocksPerArrival_ = 1;
  uint32_t arrivals_ = 0;
  double nextArrivalAt_ = 0;
  double schedulerFreeAt_ = 0;
};

double overlapOf(TimeSpan one, TimeSpan other) {
  return std::max(std::min(one.end, other.end) - std::max(one.start, other.start), 0.0);
}

}  // namespace

SchedulerPlay::SchedulerPlay(const TypicalWarp& warp, Work work, double spanNs) {
  if (warp.stretches.empty() || work.residentBlocks == 0) return;
  const double playedNs = (1 + kMeasuredSpans) * spanNs;
  SchedulerModel(warp, work, *this).playUntil(playedNs);

  // A launch that ends early is measured over its whole life.
  double endNs = 0;
  for (const std::vector<Spell>& place : places) endNs = std::max(endNs, place.empty() ? 0 : place.back().time.end);
  const bool endsEarly = endNs < playedNs - spanNs;
  const TimeSpan measured{endsEarly ? 0 : spanNs, std::min(endNs, playedNs)};
  const double lengthNs = measured.end - measured.start;

  for (const TimeSpan each : issuing) issuingShare += overlapOf(each, measured) / lengthNs;
  for (const TimeSpan each : memoryBusy) memoryShare += overlapOf(each, measured) / lengthNs;
  emptyShare = endsEarly ? 0 : 1;
  for (const std::vector<Spell>& place : endsEarly ? std::span<std::vector<Spell>>() : std::span(places)) {
    for (const Spell& spell : place) {
      emptyShare -= overlapOf(spell.time, measured) / lengthNs / static_cast<double>(places.size());
    }
  }
}

double tellingSpanNs(const TypicalWarp& warp) {
  constexpr double kShortestSpanNs = 400;
  constexpr double kLongestSpanNs = 3000;
  double lifeNs = warp.turnoverNs;
  for (const WarpStretch& stretch : warp.stretches) lifeNs += stretch.issueNs + stretch.waitNs;
  return std::clamp(4 * lifeNs, kShortestSpanNs, kLongestSpanNs);
}

}  // namespace warpwalk::replay
