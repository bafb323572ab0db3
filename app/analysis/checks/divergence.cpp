#include <fmt/format.h>

#include <utility>

#include "analysis/checks/thread_groups.hpp"
#include "analysis/collective_tracker.hpp"
#include "analysis/observer_list.hpp"
#include "analysis/running_blocks.hpp"
#include "base/text.hpp"
#include "trace/collective/partial_barriers.hpp"
#include "trace/thread_position.hpp"

namespace warpwalk::analysis {
namespace {

constexpr const char* kWentPast = "go past it without calling it";
constexpr const char* kSkipped = "skip it, with nothing left to do";

/// Returns the first site that a thread reaches from an instruction, following unconditional forward jumps.
uint32_t firstSiteFrom(const Program& program, uint32_t index) {
  for (;;) {
    const Instruction& instruction = program.instructions[index];
    if (instruction.site != kNone) return instruction.site;
    const bool jumpsForward = instruction.op == Op::Jump && instruction.inputs.empty() && instruction.target > index;
    index = jumpsForward ? instruction.target : index + 1;
  }
}

/// Returns, for each loop, the first site that a thread reaches when the loop's test fails, or kNone if it has no test.
std::vector<uint32_t> sitesAfterLoopsOf(const Program& program) {
  std::vector<uint32_t> after(program.loops.size(), kNone);
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& jump = program.instructions[index];
    if (jump.site == kNone) continue;
    const Site& test = program.sites[jump.site];
    if (!test.testsLoop || test.loop == kNone) continue;

    const uint32_t site = firstSiteFrom(program, test.trueWhenTaken ? index + 1 : jump.target);
    after[test.loop] = after[test.loop] == kNone ? site : std::max(after[test.loop], site);
  }
  return after;
}

Position positionOfLane(const PositionTracker::WarpState& warp, uint32_t lane) {
  return std::ranges::find_if(warp.groups, [&](const auto& group) { return hasLane(group.lanes, lane); })->position;
}

/// Finds barriers that not all of a block's threads reach, and warp functions whose mask does not match their callers.
class DivergenceCheck final : public Observer {
 public:
  explicit DivergenceCheck(const ObserverContext& context)
      : Observer(context),
        sitesAfterLoops_(sitesAfterLoopsOf(context.launch.program)),
        tracker_(context.launch.program),
        blocks_(context.launch) {}

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}  // The block has passed this check already.
  void report(std::vector<Finding>& findings) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override;

 private:
  enum class Fault : uint8_t {
    TwoBarriers,        ///< The threads of a block wait at different barriers.
    PassedBarrier,      ///< Some threads went on with their work without calling the barrier.
    PartOfWarp,         ///< Some lanes of a warp went past a partial barrier that the others call.
    WrongCount,         ///< A partial barrier's count is impossible, or differs between the warps that meet there.
    CallerNotInMask,    ///< A lane calls a warp function whose mask leaves it out.
    NamedLaneAbsent,    ///< The mask names a lane that does something else.
    ShuffleFromAbsent,  ///< A shuffle takes the value of a lane that has ended or does not exist.
    ShortWarpAtMatrix,  ///< Not all 32 lanes come to an instruction of the tensor cores.
    SkippedAndEnded,    ///< Threads skipped it and ended. This is only a note, since hardware does not wait for them.
  };

  /// Why a call of a warp function is being checked.
  enum class CallEnd : uint8_t { Completed, Deadlocked };

  struct Warp {
    PositionTracker::WarpState positions;  ///< A lane that has ended stays at the position of its last action.
    CollectiveTracker collectives;
    LaneMask atBarrier = 0;
    LaneMask exited = 0;
    LaneMask trapped = 0;     ///< The lanes that ended in any other way, such as by a failed assertion.
    Position partialBarrier;  ///< Where its lanes last came to a partial barrier.
    LaneMask failedTest = 0;  ///< The lanes whose latest event was a branch with a false condition.
    bool hasError = false;
  };

  /// What follows a block's or a warp's first error has the same cause, so only the first is reported.
  struct Block {
    Block(const Launch& launch, uint32_t number) : index(number), warps(launch.warpsPerBlock()) {}

    uint32_t index;
    std::vector<Warp> warps;
    std::optional<PartialBarrierTracker> partial;  ///< Only if the kernel has a partial barrier.
    bool hasError = false;
    bool hasNote = false;
  };

  /// One fault at one site. The details are those of the lowest thread that shows it.
  struct Case {
    ThreadId witness{kNone, kNone};
    uint32_t pass = kNone;
    LaneMask mask = 0;
    std::optional<ThreadGroups> threadGroups;
    uint64_t threadsAtFault = 0;  ///< Summed over all blocks.
  };

  /// The lanes that have exited without reaching some position.
  struct AbsentLanes {
    LaneMask wentPast = 0;  ///< They did more work after that position.
    LaneMask skipped = 0;   ///< They failed a test before it, and had nothing more to do.
  };

  /// The earliest position at which threads of a block wait for a barrier.
  struct BarrierWait {
    Position position;
    ThreadId witness;
    bool othersWaitElsewhere = false;
  };

  /// The ways in which the callers of a warp function differ from its mask.
  struct MaskMismatch {
    LaneMask notInMask = 0;  ///< The callers that the mask leaves out.
    LaneMask elsewhere = 0;  ///< The named lanes that wait, or are stuck, in another place.
    LaneMask gone = 0;       ///< The named lanes that have exited or do not exist.
    AbsentLanes absent;      ///< The named lanes that have exited without reaching it.
  };

  void follow(const EventLog& batch, const Event& event);
  [[nodiscard]] AbsentLanes absentFrom(Position position, const Warp& warp) const;

  [[nodiscard]] std::optional<BarrierWait> earliestWaitIn(const Block& block) const;
  [[nodiscard]] std::optional<Fault> faultAtBarrier(const Block& block, const BarrierWait& wait) const;
  [[nodiscard]] ThreadGroups groupsAtBarrier(const Block& block, Position barrier, Fault fault) const;
  /// Call when the block's barrier opens, or never will.
  void checkBarrier(Block& block);
  /// Call for every event in a kernel that has partial barriers, once the event has been followed.
  void checkPartialBarriers(Block& block, const EventLog& batch, const Event& event);

  static std::optional<Fault> faultAtCall(const CollectiveCall& call, const MaskMismatch& mismatch);
  [[nodiscard]] ThreadGroups groupsAtCall(const Warp& warp, uint32_t warpIndex, const CollectiveCall& call,
                                          const MaskMismatch& mismatch, Fault fault) const;
  void checkCall(Block& block, uint32_t warpIndex, const CollectiveCall& call, CallEnd end);

  void addCase(Fault fault, Position position, ThreadId witness, const ThreadGroups& groups, LaneMask mask = 0);
  [[nodiscard]] Finding describe(Fault fault, uint32_t site, const Case& found) const;

  /// See `sitesAfterLoopsOf`. The sites between a loop and that one are on the way to a `return` inside the loop.
  std::vector<uint32_t> sitesAfterLoops_;
  bool hasPartialBarriers_ = launch().program.has(SiteKind::PartialBarrier);
  PositionTracker tracker_;
  RunningBlocks<Block> blocks_;
  std::map<std::pair<Fault, uint32_t>, Case> cases_;  ///< By the fault and the site.
};

void DivergenceCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) follow(batch, event);
}

void DivergenceCheck::follow(const EventLog& batch, const Event& event) {
  const Site& site = siteOf(event);
  Block& block = blocks_.of(event.block, launch(), event.block);
  Warp& warp = block.warps[event.warp];

  // If these lanes were waiting, all the threads that will ever join them have done so.
  if ((warp.atBarrier & event.lanes) != 0) checkBarrier(block);
  warp.collectives.leave(event.lanes,
                         [&](const CollectiveCall& call) { checkCall(block, event.warp, call, CallEnd::Completed); });

  if (site.endsThread()) {
    if (site.kind == SiteKind::Exit) {
      warp.exited |= event.lanes;
    } else {
      warp.trapped |= event.lanes;
    }
    if (hasPartialBarriers_) checkPartialBarriers(block, batch, event);
    blocks_.endThreads(event, [](Block&) {});
    return;
  }

  tracker_.advance(warp.positions, event, [](LaneMask, Position) {});
  warp.failedTest &= ~event.lanes;
  if (site.kind == SiteKind::Branch) warp.failedTest |= site.lanesThatFail(event);
  if (site.kind == SiteKind::Barrier) warp.atBarrier |= event.lanes;
  if (site.kind == SiteKind::Collective) warp.collectives.arrive(launch().program, batch, event);
  if (hasPartialBarriers_) checkPartialBarriers(block, batch, event);
}

void DivergenceCheck::checkPartialBarriers(Block& block, const EventLog& batch, const Event& event) {
  Warp& warp = block.warps[event.warp];
  if (siteOf(event).kind == SiteKind::PartialBarrier) {
    warp.partialBarrier = positionOfLane(warp.positions, firstLane(event.lanes));
  }
  if (!block.partial) block.partial.emplace(launch());
  const auto arrival = block.partial->follow(batch, event);
  if (!arrival || block.hasError) return;

  const Program& program = launch().program;
  const auto [number, threads] = arrival->inputs;
  const bool isImpossible = threads == 0 || threads % kWarpSize != 0 || number >= kBarriersPerBlock;
  const bool hasWrongCount = isImpossible || threads != arrival->firstThreads;
  const LaneMask wentPast = absentFrom(warp.partialBarrier, warp).wentPast;
  if (!hasWrongCount && wentPast == 0) return;

  ThreadGroups groups(launch());
  if (hasWrongCount) {
    std::string doing = fmt::format("give barrier {} a count of {}", number, threads);
    if (!isImpossible) {
      doing += fmt::format(", where another warp gave it {} on {}", arrival->firstThreads,
                           program.lineName(siteAt(arrival->firstSite).line, program.line));
    }
    groups.addAtFault(event.warp, arrival->lanes, doing, arrival->site);
  } else {
    groups.addBystanders(event.warp, arrival->lanes, waitingText(program, arrival->site), arrival->site);
    groups.addAtFault(event.warp, wentPast, kWentPast);
  }
  addCase(hasWrongCount ? Fault::WrongCount : Fault::PartOfWarp, warp.partialBarrier,
          event.threadOf(firstLane(arrival->lanes)), groups);
  block.hasError = true;
}

DivergenceCheck::AbsentLanes DivergenceCheck::absentFrom(Position position, const Warp& warp) const {
  // The code of a `return` inside a loop is laid out after the loop, but a thread in it has not gone past anything.
  const Program& program = launch().program;
  const auto returnsFromLoop = [&](uint32_t site) {
    for (uint32_t loop = siteAt(position.site).loop; loop != kNone; loop = program.loops[loop].parent) {
      if (!program.loopHolds(loop, site) && site < sitesAfterLoops_[loop]) return true;
    }
    return false;
  };

  AbsentLanes absent;
  for (const auto& [lanes, last] : warp.positions.groups) {
    const LaneMask exited = lanes & warp.exited;
    if (exited == 0 || last.site == kNone) continue;
    if (!tracker_.before(position, last)) {
      absent.skipped |= exited & warp.failedTest;
    } else if (!returnsFromLoop(last.site)) {
      absent.wentPast |= exited;
    }
  }
  return absent;
}

std::optional<DivergenceCheck::BarrierWait> DivergenceCheck::earliestWaitIn(const Block& block) const {
  std::optional<BarrierWait> earliest;
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    for (const auto& [lanes, position] : block.warps[index].positions.groups) {
      const LaneMask waiting = lanes & block.warps[index].atBarrier;
      if (waiting == 0) continue;

      const ThreadId thread{block.index, index * kWarpSize + firstLane(waiting)};
      if (!earliest) {
        earliest = BarrierWait{position, thread};
      } else if (position != earliest->position) {
        if (tracker_.before(position, earliest->position)) earliest = BarrierWait{position, thread};
        earliest->othersWaitElsewhere = true;
      }
    }
  }
  return earliest;
}

std::optional<DivergenceCheck::Fault> DivergenceCheck::faultAtBarrier(const Block& block,
                                                                      const BarrierWait& wait) const {
  if (wait.othersWaitElsewhere) return Fault::TwoBarriers;

  std::optional<Fault> fault;
  for (const Warp& warp : block.warps) {
    const AbsentLanes absent = absentFrom(wait.position, warp);
    if (absent.wentPast != 0) return Fault::PassedBarrier;
    if (absent.skipped != 0) fault = Fault::SkippedAndEnded;
  }
  return fault;
}

ThreadGroups DivergenceCheck::groupsAtBarrier(const Block& block, Position barrier, Fault fault) const {
  const Program& program = launch().program;
  ThreadGroups groups(launch());

  // The message names first the threads that wait at this barrier.
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    const Warp& warp = block.warps[index];
    for (const auto& [lanes, position] : warp.positions.groups) {
      if (position != barrier) continue;
      groups.addBystanders(index, lanes & warp.atBarrier, waitingText(program, barrier.site), barrier.site);
    }
  }

  // Then it names those that wait at another barrier, or have exited.
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    const Warp& warp = block.warps[index];
    for (const auto& [lanes, position] : warp.positions.groups) {
      if ((lanes & warp.atBarrier) == 0 || position == barrier) continue;
      std::string doing = waitingText(program, position.site);
      if (siteAt(position.site).line == siteAt(barrier.site).line) {
        doing += position.site == barrier.site ? " in a later pass" : " through another call";
      }
      groups.addAtFault(index, lanes & warp.atBarrier, doing, position.site);
    }

    const AbsentLanes absent = absentFrom(barrier, warp);
    if (fault == Fault::SkippedAndEnded) {
      groups.addAtFault(index, absent.skipped, kSkipped);
    } else {
      groups.addAtFault(index, absent.wentPast, kWentPast);
    }
  }
  return groups;
}

void DivergenceCheck::checkBarrier(Block& block) {
  const std::optional<BarrierWait> wait = earliestWaitIn(block);
  const std::optional<Fault> fault = wait ? faultAtBarrier(block, *wait) : std::nullopt;
  if (fault && !block.hasError) {
    const bool isNote = *fault == Fault::SkippedAndEnded;
    if (!isNote || !block.hasNote) {
      addCase(*fault, wait->position, wait->witness, groupsAtBarrier(block, wait->position, *fault));
    }
    block.hasNote = block.hasNote || isNote;
    block.hasError = !isNote;
  }

  for (Warp& warp : block.warps) warp.atBarrier = 0;
}

std::optional<DivergenceCheck::Fault> DivergenceCheck::faultAtCall(const CollectiveCall& call,
                                                                   const MaskMismatch& mismatch) {
  if (mismatch.notInMask != 0) return Fault::CallerNotInMask;
  if ((mismatch.elsewhere | mismatch.absent.wentPast) != 0) return Fault::NamedLaneAbsent;
  if ((mismatch.gone & call.sources) != 0) return Fault::ShuffleFromAbsent;
  if (mismatch.absent.skipped != 0) return Fault::SkippedAndEnded;
  return std::nullopt;
}

ThreadGroups DivergenceCheck::groupsAtCall(const Warp& warp, uint32_t warpIndex, const CollectiveCall& call,
                                           const MaskMismatch& mismatch, Fault fault) const {
  const Program& program = launch().program;
  const uint32_t site = positionOfLane(warp.positions, firstLane(call.callers)).site;
  ThreadGroups groups(launch());

  // The lanes that call it.
  const std::string calling =
      fmt::format("call the {} on {}", syncPointName(siteAt(site)), program.lineName(siteAt(site).line, program.line));
  groups.addBystanders(warpIndex, call.callers & call.mask, calling, site);
  groups.addAtFault(warpIndex, mismatch.notInMask, "call it from outside the mask", site);

  // The named lanes that are still running, but somewhere else.
  const LaneMask waiting = warp.atBarrier | warp.collectives.waiting();
  for (const auto& [lanes, position] : warp.positions.groups) {
    const LaneMask waitingThere = lanes & mismatch.elsewhere & waiting;
    if (waitingThere == 0) continue;
    const std::string doing = position.site == site ? "call it with another mask" : waitingText(program, position.site);
    groups.addAtFault(warpIndex, waitingThere, doing, position.site);
  }
  groups.addAtFault(warpIndex, mismatch.elsewhere & ~waiting, "go another way");

  // The named lanes that have exited, or never existed.
  groups.addAtFault(warpIndex, mismatch.absent.wentPast, kWentPast);
  groups.addAtFault(warpIndex, mismatch.absent.skipped, kSkipped);
  if (fault == Fault::ShuffleFromAbsent || fault == Fault::ShortWarpAtMatrix) {
    const LaneMask existing = launch().lanesOf(warpIndex);
    groups.addAtFault(warpIndex, mismatch.gone & existing & ~(mismatch.absent.skipped | mismatch.absent.wentPast),
                      "have returned");
    groups.addAtFault(warpIndex, mismatch.gone & ~existing, "lie beyond the end of the block");
  }
  return groups;
}

void DivergenceCheck::checkCall(Block& block, uint32_t warpIndex, const CollectiveCall& call, CallEnd end) {
  Warp& warp = block.warps[warpIndex];
  const LaneMask notInMask = call.callers & ~call.mask;
  const LaneMask missing = call.mask & ~call.callers & ~warp.trapped;
  if ((notInMask == 0 && missing == 0) || warp.hasError) return;

  // Work out what became of the missing lanes. After a deadlock, no lane that is still running will ever come.
  const Position position = positionOfLane(warp.positions, firstLane(call.callers));
  const LaneMask running = launch().lanesOf(warpIndex) & ~warp.exited;
  const AbsentLanes absent = absentFrom(position, warp);
  const MaskMismatch mismatch{
      .notInMask = notInMask,
      .elsewhere = missing & (end == CallEnd::Deadlocked ? running : warp.collectives.waiting()),
      .gone = missing & ~running,
      .absent = {missing & absent.wentPast, missing & absent.skipped}};
  const std::optional<Fault> fault =
      siteAt(call.site).isMatrixCollective() ? Fault::ShortWarpAtMatrix : faultAtCall(call, mismatch);
  if (!fault) return;

  if (*fault == Fault::SkippedAndEnded) {
    if (block.hasNote) return;
    block.hasNote = true;
  } else {
    warp.hasError = true;
    if (end == CallEnd::Deadlocked) block.hasError = true;
  }

  const ThreadId witness{block.index, warpIndex * kWarpSize + firstLane(notInMask != 0 ? notInMask : call.callers)};
  addCase(*fault, position, witness, groupsAtCall(warp, warpIndex, call, mismatch, *fault), call.mask);
}

void DivergenceCheck::addCase(Fault fault, Position position, ThreadId witness, const ThreadGroups& groups,
                              LaneMask mask) {
  // A library's own kernels have no lines, and are not the user's to fix.
  if (siteAt(position.site).line.line == 0) return;

  Case& found = cases_[{fault, position.site}];
  found.threadsAtFault += groups.threadsAtFault();
  if (witness >= found.witness) return;

  found.witness = witness;
  found.pass = tracker_.passOf(position);
  found.mask = mask;
  found.threadGroups.emplace(groups);
}

bool DivergenceCheck::suspects(uint32_t block) const {
  return std::ranges::any_of(cases_, [&](const auto& entry) { return entry.second.witness.block == block; });
}

Finding DivergenceCheck::describe(Fault fault, uint32_t site, const Case& found) const {
  const SourceLine place = siteAt(site).line;
  const auto report = [&](const std::string& what, std::string hint) {
    Finding finding{
        .kind = fault == Fault::SkippedAndEnded ? FindingKind::SkippedBarrier : FindingKind::BarrierDivergence,
        .text = fmt::format("{}. In block {}, {}.", what, pointText(launch().grid, found.witness.block),
                            found.threadGroups->text()),
        .hint = std::move(hint),
        .file = launch().program.files[place.file],
        .lines = {place.line},
        .count = found.threadsAtFault,
        .site = site,
        .witness = found.witness,
        .pass = found.pass,
        .leadLine = place.line};
    found.threadGroups->attachTo(finding);
    return finding;
  };

  const std::string_view name = syncPointName(siteAt(site));
  const bool barrier = siteAt(site).kind == SiteKind::Barrier;
  const bool isOfGrid = isGridSync(siteAt(site).operation.role);
  const std::string everyThread = isOfGrid ? "All the threads of the grid must reach the same grid.sync(). "
                                           : "All the threads of a block must reach the same __syncthreads(). ";
  const std::string threads = counted(found.threadsAtFault, "thread");
  const std::string mask = fmt::format("the mask {:#x} of this {}", found.mask, name);
  switch (fault) {
    case Fault::TwoBarriers:
      return report("the threads of a block wait at different barriers",
                    everyThread +
                        "Move it out of the if or the loop that only some of them enter, and keep the test around the "
                        "work before it and after it.");
    case Fault::PassedBarrier:
      return report(fmt::format("{} never came to this {}, and went on", threads, name),
                    everyThread +
                        "Move it out of the if, or give the loop the same number of passes in every thread, and keep "
                        "the test around the work alone.");
    case Fault::PartOfWarp:
      return report("only a part of a warp comes to this barrier",
                    "A barrier with a count takes whole warps. Let all the lanes of a warp call it, or none.");
    case Fault::WrongCount:
      return report("the number or the count of this barrier is wrong",
                    "A barrier's number is from 0 to 15. Its count is a multiple of 32, and is the same in all the "
                    "warps that meet there, whether they wait or only arrive.");
    case Fault::CallerNotInMask:
      return report(fmt::format("{} leaves out lanes that call it", mask),
                    "Each lane that calls it must have its own bit in the mask. Let only the named lanes call it, or "
                    "name them all with 0xffffffff.");
    case Fault::NamedLaneAbsent:
      return report(
          fmt::format("{} names lanes that do not take part", mask),
          "Let the whole warp call it, outside the if, with a neutral value such as 0 for the spare lanes. A "
          "smaller mask is not enough for a shuffle, since what it takes from a lane outside the mask is undefined.");
    case Fault::ShuffleFromAbsent:
      return report(fmt::format("{} names lanes that are not there, and what it takes from them is undefined", mask),
                    launch().threadsPerBlock() % kWarpSize != 0
                        ? "Give the block a multiple of 32 threads, and let the spare ones take part with a neutral "
                          "value such as 0."
                        : "Do not let the spare threads leave: give them a neutral value such as 0, and guard only "
                          "their reads and writes.");
    case Fault::ShortWarpAtMatrix:
      return report(fmt::format("{} needs all 32 lanes of a warp, and only some of them call it together", name),
                    launch().threadsPerBlock() % kWarpSize != 0
                        ? "Give the block a multiple of 32 threads."
                        : "Each lane holds a part of the matrix. Let every test around the call, and every return "
                          "before it, depend on the warp's number and not on the thread's.");
    case Fault::SkippedAndEnded: break;
  }
  return report(
      fmt::format("{} skipped this {}, and ended", threads, name),
      fmt::format("That works only because they have nothing left to do: the GPU does not wait for a thread that has "
                  "ended. To be safe, {}.",
                  barrier ? fmt::format("let every thread of the block reach {}", isOfGrid ? name : "__syncthreads()")
                          : "name only the lanes that call it"));
}

void DivergenceCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  // In a deadlock, the calls and barriers that threads are stuck in have not been checked yet.
  if (record.end == RunEnd::Deadlocked) {
    for (auto& [number, block] : blocks_.all()) {
      for (uint32_t index = 0; index < block.warps.size(); ++index) {
        for (const CollectiveCall& call : block.warps[index].collectives.openCalls()) {
          checkCall(block, index, call, CallEnd::Deadlocked);
        }
      }
      checkBarrier(block);
    }
  }
  report(findings);
}

void DivergenceCheck::report(std::vector<Finding>& findings) {
  // The notes are left out if there is an error.
  const auto isError = [](const auto& entry) { return entry.first.first != Fault::SkippedAndEnded; };
  const bool hasError = std::ranges::any_of(cases_, isError);
  for (const auto& entry : cases_) {
    const auto [fault, site] = entry.first;
    if (isError(entry) || !hasError) findings.push_back(describe(fault, site, entry.second));
  }
}

}  // namespace

std::unique_ptr<Observer> makeDivergenceCheck(const ObserverContext& context) {
  const auto waitsInUserCode = [](const Site& site) {
    return (site.waitsForOthers() || site.kind == SiteKind::PartialBarrier) && site.line.line != 0;
  };
  if (!context.options.checksCooperation || std::ranges::none_of(context.launch.program.sites, waitsInUserCode)) {
    return nullptr;
  }
  return std::make_unique<DivergenceCheck>(context);
}

}  // namespace warpwalk::analysis
