#include "analysis/checks/divergence.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {
namespace {

constexpr const char* kWentPast = "go past it without calling it";
constexpr const char* kSkipped = "skip it, with nothing left to do";

uint32_t firstSiteFrom(const Program& program, uint32_t index) {
  for (;;) {
    const Instruction& instruction = program.instructions[index];
    if (instruction.site != kNone) return instruction.site;
    index = instruction.op == Op::Jump && instruction.inputs.empty() && instruction.target > index ? instruction.target
                                                                                                   : index + 1;
  }
}

std::vector<uint32_t> sitesAfterLoopsOf(const Program& program) {
  std::vector<uint32_t> after(program.loops.size(), kNone);
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& jump = program.instructions[index];
    const Site* test = jump.site != kNone ? &program.sites[jump.site] : nullptr;
    if (test == nullptr || !test->testsLoop || test->loop == kNone) continue;
    const uint32_t site = firstSiteFrom(program, test->trueWhenTaken ? index + 1 : jump.target);
    after[test->loop] = after[test->loop] == kNone ? site : std::max(after[test->loop], site);
  }
  return after;
}

Position positionOf(const PositionTracker::WarpState& warp, LaneMask lanes) {
  return std::ranges::find_if(warp.groups, [&](const auto& group) { return hasLane(group.lanes, firstLane(lanes)); })
      ->position;
}

}  // namespace

Divergence::Divergence(const Launch& launch, const MemoryMap& map)
    : Observer(launch, map), tracker_(launch.program), blocks_(launch) {
  needed_ = std::ranges::any_of(launch.program.sites, [](const Site& site) {
    return (site.kind == SiteKind::Barrier || site.kind == SiteKind::Collective) && site.line.line != 0;
  });
  if (needed_) sitesAfterLoops_ = sitesAfterLoopsOf(launch.program);
}

void Divergence::consume(const EventLog& batch) {
  if (!needed_) return;
  for (const Event& event : batch.events) follow(batch, event);
}

void Divergence::follow(const EventLog& batch, const Event& event) {
  const Site& site = siteOf(event);
  Block& block = blocks_.of(event.block, launch(), event.block);
  Warp& warp = block.warps[event.warp];
  if ((warp.atBarrier & event.lanes) != 0) checkBarrier(block);
  warp.meetings.leave(event.lanes, [&](const Meeting& meeting) { checkMeeting(block, event.warp, meeting, false); });
  if (site.endsThread()) {
    (site.kind == SiteKind::Exit ? warp.ended : warp.trapped) |= event.lanes;
    return blocks_.endThreads(event, [](Block&) {});
  }
  tracker_.advance(warp.positions, event, [](LaneMask, Position) {});
  warp.failedTest &= ~event.lanes;
  if (site.kind == SiteKind::Branch) {
    warp.failedTest |= site.trueWhenTaken ? event.lanes & ~event.flagged : event.flagged;
  }
  if (site.kind == SiteKind::Barrier) warp.atBarrier |= event.lanes;
  if (site.kind == SiteKind::Collective) warp.meetings.arrive(launch().program, batch, event);
}

Divergence::Absent Divergence::absentFrom(Position place, const Warp& warp) const {
  const Program& program = launch().program;
  const auto returnsFromLoop = [&](uint32_t site) {
    for (uint32_t loop = program.sites[place.site].loop; loop != kNone; loop = program.loops[loop].parent) {
      if (!program.loopHolds(loop, site) && site < sitesAfterLoops_[loop]) return true;
    }
    return false;
  };
  Absent absent;
  for (const auto& [lanes, last] : warp.positions.groups) {
    if ((lanes & warp.ended) == 0 || last.site == kNone) continue;
    if (!tracker_.before(place, last)) {
      absent.skipped |= lanes & warp.ended & warp.failedTest;
    } else if (!returnsFromLoop(last.site)) {
      absent.wentPast |= lanes & warp.ended;
    }
  }
  return absent;
}

void Divergence::checkBarrier(Block& block) {
  std::optional<Position> place;
  ThreadId witness;
  bool apart = false;
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    for (const auto& [lanes, position] : block.warps[index].positions.groups) {
      const LaneMask waiting = lanes & block.warps[index].atBarrier;
      if (waiting == 0) continue;
      apart = apart || (place && position != *place);
      if (place && !tracker_.before(position, *place)) continue;
      place = position;
      witness = {block.index, index * kWarpSize + firstLane(waiting)};
    }
  }
  Absent any;
  for (const Warp& warp : block.warps) {
    const Absent absent = place ? absentFrom(*place, warp) : Absent{};
    any = {any.wentPast | absent.wentPast, any.skipped | absent.skipped};
  }
  const bool wrong = apart || any.wentPast != 0;
  if (!block.reported && (wrong || (any.skipped != 0 && !block.noted))) {
    const Program& program = launch().program;
    Parties threadGroups(launch());
    for (const bool atPlace : {true, false}) {
      for (uint32_t index = 0; index < block.warps.size(); ++index) {
        const Warp& warp = block.warps[index];
        for (const auto& [lanes, position] : warp.positions.groups) {
          if ((lanes & warp.atBarrier) == 0 || (position == *place) != atPlace) continue;
          const bool twin = !atPlace && program.sites[position.site].line == program.sites[place->site].line;
          const char* how = !twin ? "" : position.site == place->site ? " in a later pass" : " through another call";
          threadGroups.add(index, lanes & warp.atBarrier, waitingText(program, position.site) + how, !atPlace,
                           position.site);
        }
        const Absent absent = atPlace ? Absent{} : absentFrom(*place, warp);
        threadGroups.add(index, wrong ? absent.wentPast : absent.skipped, wrong ? kWentPast : kSkipped, true);
      }
    }
    (wrong ? block.reported : block.noted) = true;
    note(apart   ? Fault::TwoBarriers
         : wrong ? Fault::PassedBarrier
                 : Fault::SkippedAndEnded,
         *place, witness, threadGroups);
  }
  for (Warp& warp : block.warps) warp.atBarrier = 0;
}

void Divergence::checkMeeting(Block& block, uint32_t index, const Meeting& meeting, bool stuck) {
  Warp& warp = block.warps[index];
  const LaneMask strangers = meeting.present & ~meeting.mask;
  const LaneMask missing = meeting.mask & ~meeting.present & ~warp.trapped;
  if ((strangers == 0 && missing == 0) || warp.reported) return;
  const Program& program = launch().program;
  const LaneMask existing = launch().lanesOf(index);
  const Position place = positionOf(warp.positions, meeting.present);
  const Absent absent = absentFrom(place, warp);
  const LaneMask elsewhere = missing & (stuck ? existing & ~warp.ended : warp.meetings.waiting());
  const LaneMask gone = missing & (warp.ended | ~existing);
  const Fault fault = strangers != 0                                   ? Fault::CallerNotInMask
                      : (elsewhere | (missing & absent.wentPast)) != 0 ? Fault::NamedLaneAbsent
                      : (gone & meeting.sources) != 0                  ? Fault::ShuffleFromAbsent
                                                                       : Fault::SkippedAndEnded;
  if (fault == Fault::SkippedAndEnded && ((missing & absent.skipped) == 0 || std::exchange(block.noted, true))) return;

  Parties threadGroups(launch());
  threadGroups.add(index, meeting.present & meeting.mask,
                   fmt::format("call the {} on {}", meetingName(program.sites[place.site]),
                               program.lineName(program.sites[place.site].line, program.line)),
                   false, place.site);
  threadGroups.add(index, strangers, "call it from outside the mask", true, place.site);
  for (const auto& [lanes, position] : warp.positions.groups) {
    const LaneMask waiting = lanes & elsewhere & (warp.atBarrier | warp.meetings.waiting());
    if (waiting != 0) {
      threadGroups.add(index, waiting,
                       position.site == place.site ? "call it with another mask" : waitingText(program, position.site),
                       true, position.site);
    }
  }
  threadGroups.add(index, elsewhere & ~(warp.atBarrier | warp.meetings.waiting()), "go another way", true);
  threadGroups.add(index, missing & absent.wentPast, kWentPast, true);
  threadGroups.add(index, missing & absent.skipped, kSkipped, true);
  if (fault == Fault::ShuffleFromAbsent) {
    threadGroups.add(index, gone & existing & ~absent.skipped, "have returned", true);
    threadGroups.add(index, gone & ~existing, "lie beyond the end of the block", true);
  }
  warp.reported = fault != Fault::SkippedAndEnded;
  block.reported = block.reported || (stuck && warp.reported);
  note(fault, place, {block.index, index * kWarpSize + firstLane(strangers != 0 ? strangers : meeting.present)},
       threadGroups, meeting.mask);
}

void Divergence::note(Fault fault, Position place, ThreadId witness, const Parties& threadGroups, LaneMask mask) {
  if (launch().program.sites[place.site].line.line == 0) return;
  Case& found = cases_[{fault, place.site}];
  found.threads += threadGroups.threadsAtFault();
  if (witness >= found.witness) return;
  std::tie(found.witness, found.pass, found.mask) = std::tuple(witness, tracker_.passOf(place), mask);
  found.threadGroups.emplace(threadGroups);
}

bool Divergence::suspects(uint32_t block) const {
  return std::ranges::any_of(cases_, [&](const auto& entry) { return entry.second.witness.block == block; });
}

Finding Divergence::describe(Fault fault, uint32_t site, const Case& found) const {
  const Program& program = launch().program;
  const SourceLine place = program.sites[site].line;
  const std::string_view name = meetingName(program.sites[site]);
  const bool barrier = program.sites[site].kind == SiteKind::Barrier;
  const auto report = [&](const std::string& what, std::string hint) {
    Finding finding{
        .kind = fault == Fault::SkippedAndEnded ? FindingKind::SkippedBarrier : FindingKind::BarrierDivergence,
        .text = fmt::format("{}. In block {}, {}.", what, pointText(launch().grid, found.witness.block),
                            found.threadGroups->text()),
        .hint = std::move(hint),
        .file = program.files[place.file],
        .lines = {place.line},
        .count = found.threads,
        .site = site,
        .witness = found.witness,
        .pass = found.pass,
        .leadLine = place.line};
    found.threadGroups->describeIn(finding);
    return finding;
  };
  const std::string threads = counted(found.threads, "thread");
  const std::string mask = fmt::format("the mask {:#x} of this {}", found.mask, name);
  switch (fault) {
    case Fault::TwoBarriers:
      return report("the threads of a block wait at different barriers",
                    "All the threads of a block must reach the same __syncthreads(). Move it out of the if or the loop "
                    "that only some of them enter, and keep the test around the work before it and after it.");
    case Fault::PassedBarrier:
      return report(
          fmt::format("{} never came to this barrier, and went on", threads),
          "All the threads of a block must reach the same __syncthreads(). Move it out of the if, or give the "
          "loop the same number of passes in every thread, and keep the test around the work alone.");
    case Fault::CallerNotInMask:
      return report(fmt::format("{} leaves out lanes that call it", mask),
                    "Each lane that calls it must have its own bit in the mask. Let only the named lanes call it, or "
                    "name them all with 0xffffffff.");
    case Fault::NamedLaneAbsent:
      return report(
          fmt::format("{} names lanes that do not take part", mask),
          "Let the whole warp call it, outside the if, with a neutral value such as 0 for the spare lanes. Or "
          "make the mask before the if, with __ballot_sync(0xffffffff, condition).");
    case Fault::ShuffleFromAbsent:
      return report(fmt::format("{} names lanes that are not there, and what it takes from them is undefined", mask),
                    launch().threadsPerBlock() % kWarpSize != 0
                        ? "Give the block a multiple of 32 threads, and let the spare ones take part with a neutral "
                          "value such as 0."
                        : "Do not let the spare threads leave: give them a neutral value such as 0, and guard only "
                          "their reads and writes.");
    case Fault::SkippedAndEnded: break;
  }
  return report(
      fmt::format("{} skipped this {}, and ended", threads, name),
      fmt::format(
          "That works only because they have nothing left to do: the GPU does not wait for a thread that has "
          "ended. To be safe, {}.",
          barrier ? "let every thread of the block reach __syncthreads()" : "name only the lanes that call it"));
}

void Divergence::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  for (auto& [number, block] : blocks_.all()) {
    for (uint32_t index = 0; index < block.warps.size() && record.end == RunEnd::Deadlocked; ++index) {
      for (const Meeting& meeting : block.warps[index].meetings.open()) checkMeeting(block, index, meeting, true);
    }
    if (record.end == RunEnd::Deadlocked) checkBarrier(block);
  }
  for (const auto& [key, found] : cases_) {
    const bool afterError = key.first == Fault::SkippedAndEnded && cases_.begin()->first.first != key.first;
    if (!afterError) findings.push_back(describe(key.first, key.second, found));
  }
}

}  // namespace warpwalk::analysis
