#include <fmt/format.h>

#include <map>
#include <ranges>

#include "analysis/checks/deadlocks.hpp"
#include "analysis/checks/thread_groups.hpp"
#include "analysis/observer_list.hpp"
#include "analysis/running_blocks.hpp"
#include "analysis/witnesses.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

uint64_t roundedUpToOneDigit(uint64_t number) {
  uint64_t unit = 1;
  while (number / unit >= 10) unit *= 10;
  return alignUp(number, unit);
}

std::string_view hintOnEndlessLoop(Stall::Cause cause) {
  switch (cause) {
    case Stall::Cause::RunsAway:
      return "The loop's counter does not reach a value that ends the loop. Check that it moves towards its bound and "
             "cannot step over it. An unsigned number is never below 0, and becomes huge instead.";
    case Stall::Cause::LeavesArray:
      return "The loop goes on reading far outside an array. Make it stop at the array's end too.";
    case Stall::Cause::Waits:
      return "The loop waits for a value that never comes. Check that another thread writes it, and that this thread "
             "is not itself waiting at a barrier or in a block that has not started.";
    case Stall::Cause::WaitsForBlocks:
      return "A block cannot rely on other blocks running at the same time. End the kernel here and do the rest in a "
             "second launch, or launch no more blocks than fit at once. If the loop does not wait for another block, "
             "check that some thread writes the value.";
    case Stall::Cause::Repeats:
    case Stall::Cause::Limit: break;
  }
  return "Check that the loop's condition can become false. The values that it depends on stay the same, or come back "
         "again and again.";
}

/// Counts the blocks that ran to their end, and explains the threads that did not: failed assertions, endless loops
/// and deadlocks. Throws an Error if a thread reaches something that warpwalk does not support.
class ProgressCheck final : public Observer {
 public:
  explicit ProgressCheck(const ObserverContext& context)
      : Observer(context), options_(context.options), running_(context.launch) {}

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override { ++blocksFinished_; }
  void report(std::vector<Finding>& findings) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(stops_, block); }

 private:
  /// For each warp of a block, the latest events of its running lanes. Each event keeps only the lanes that have had no
  /// later one.
  using LatestEvents = std::vector<std::vector<Event>>;

  /// Adds to a finding where each thread of the witness's block is.
  void addThreadGroups(Finding& finding) const;
  [[nodiscard]] Finding describeTrap(const Witnesses& witnesses) const;
  [[nodiscard]] Finding describeStackOverflow(const Witnesses& witnesses) const;
  /// Makes a finding at the line of a loop, or where the witnesses are if `loop` is kNone.
  [[nodiscard]] Finding findingAtLoop(const Witnesses& witnesses, uint32_t loop, FindingKind kind,
                                      std::string_view what) const;
  [[nodiscard]] Finding describeLongLoop(const Witnesses& witnesses, const Stall& stall) const;
  [[nodiscard]] Finding describeEndlessLoop(const Witnesses& witnesses, const Stall& stall) const;
  [[nodiscard]] Finding describeDeadlock() const;
  [[nodiscard]] Finding describeFullLog() const;

  const RunOptions& options_;
  RunningBlocks<LatestEvents> running_;
  std::map<uint32_t, Witnesses> stops_;  ///< The threads that trapped or stalled, by site.
  Event latestInLoop_;                   ///< It has no lanes until some event is in a loop.
  uint32_t blocksFinished_ = 0;
};

void ProgressCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.loop != kNone) latestInLoop_ = event;

    // A stalled thread counts as running, so that the finding can say where it is.
    const bool keepsRunning = !site.endsThread() || site.kind == SiteKind::Stalled;
    std::vector<Event>& latest = running_.of(event.block, size_t{launch().warpsPerBlock()})[event.warp];
    for (Event& earlier : latest) earlier.lanes &= ~event.lanes;
    std::erase_if(latest, [](const Event& earlier) { return earlier.lanes == 0; });
    if (keepsRunning) latest.push_back(event);
    if (!site.endsThread()) continue;

    if (site.kind == SiteKind::Unsupported) launch().program.failUnsupported(site.line, site.text);
    if (site.kind != SiteKind::Exit) {
      for (const uint32_t lane : Lanes{event.lanes}) stops_[event.site].add(event, lane);
    }
    if (!keepsRunning) running_.endThreads(event, [this](const LatestEvents&) { ++blocksFinished_; });
  }
}

void ProgressCheck::addThreadGroups(Finding& finding) const {
  const Program& program = launch().program;
  const Site& stop = siteAt(finding.site);
  const uint32_t endlessLoop = stop.kind == SiteKind::Stalled ? stop.loop : kNone;

  ThreadGroups groups(launch());
  for (const Event& latest : running_.all().at(finding.witness.block) | std::views::join) {
    // A thread at a barrier inside the endless loop is described as being in the loop.
    const Site& site = siteOf(latest);
    if (site.waitsForOthers() && (site.loop == kNone || site.loop != endlessLoop)) {
      groups.addBystanders(latest.warp, latest.lanes, waitingText(program, latest.site), latest.site);
      continue;
    }

    const uint32_t shownSite = site.loop != kNone ? program.loops[site.loop].firstSite : latest.site;
    const std::string line = program.lineName(siteAt(shownSite).line, program.line);
    const LaneMask leftLoop = site.testsLoop ? site.lanesThatFail(latest) : 0;
    if (site.loop != kNone) {
      groups.addAtFault(latest.warp, latest.lanes & ~leftLoop, "are in the loop on " + line, shownSite);
    } else {
      groups.addBystanders(latest.warp, latest.lanes & ~leftLoop, "are on " + line, shownSite);
    }
    groups.addBystanders(latest.warp, leftLoop, "have left the loop on " + line);
  }

  finding.text += fmt::format(" In block {}, {}.", pointText(launch().grid, finding.witness.block), groups.text());
  groups.attachTo(finding);
}

Finding ProgressCheck::describeTrap(const Witnesses& witnesses) const {
  if (siteAt(witnesses.site()).operation.role == SyncRole::LacksCooperativeLaunch) {
    Finding finding =
        witnesses.finding(launch(), FindingKind::InvalidLaunch,
                          fmt::format("stopped at the grid.sync() at {}, since this launch is not cooperative.",
                                      launch().program.placeOf(siteAt(witnesses.site()).line)));
    finding.hint =
        "Launch the kernel with cudaLaunchCooperativeKernel in place of <<< >>>, and with no more blocks than the GPU "
        "can hold at once.";
    return finding;
  }

  const std::string& condition = siteAt(witnesses.site()).text;
  const std::string first = witnesses.firstText(launch());
  const std::string what = condition.empty() ? fmt::format("reached a trap. {}.", first)
                                             : fmt::format("failed the assertion `{}`. {}{}.", condition, first,
                                                           witnessLog().sourceContextOf(witnesses.first()).whereText());

  Finding finding = witnesses.finding(launch(), FindingKind::Assertion, what);
  finding.hint = "These threads stop here. On a GPU, the whole launch would end with an error.";
  return finding;
}

Finding ProgressCheck::describeStackOverflow(const Witnesses& witnesses) const {
  const StackPlan& stack = options_.stack;
  if (!stack.coversLimit) {
    Finding note = witnesses.finding(
        launch(), FindingKind::LimitReached,
        fmt::format(
            "went about {} calls deep, which is as far as warpwalk can follow in this launch, so it stopped the "
            "run. A GPU with {} bytes of stack may go further.",
            grouped(stack.depth), grouped(stack.limit)));
    note.hint =
        "Check the code with an input that needs fewer levels, or with fewer threads, which then get more stack each.";
    return note;
  }

  Finding finding = witnesses.finding(
      launch(), FindingKind::NoProgress,
      fmt::format("ran out of stack in recursive calls, so the run was stopped. {}.", witnesses.firstText(launch())));
  const std::string room = stack.frameBytes != 0 ? fmt::format(", which is enough for about {}",
                                                               counted(stack.limit / stack.frameBytes, "call"))
                                                 : "";
  finding.hint = fmt::format(
      "Check that every recursion reaches its base case. If it only goes deep: a thread has {} bytes "
      "of stack{}. Ask for more before the launch, with cudaDeviceSetLimit(cudaLimitStackSize, bytes).",
      grouped(stack.limit), room);
  return finding;
}

Finding ProgressCheck::findingAtLoop(const Witnesses& witnesses, uint32_t loop, FindingKind kind,
                                     std::string_view what) const {
  Finding finding = witnesses.finding(launch(), kind, what);

  // The threads may have been stopped in a loop inside the one at fault.
  const Program& program = launch().program;
  const auto endsPass = [&](const Site& site) { return site.kind == SiteKind::Stalled && site.loop == loop; };
  const auto backwards = program.sites | std::views::reverse;
  const auto end = std::ranges::find_if(backwards, endsPass);
  if (loop != kNone && end != backwards.end()) {
    finding.file = program.files[end->line.file];
    finding.lines = {end->line.line};
    finding.leadLine = end->line.line;
  }
  return finding;
}

Finding ProgressCheck::describeLongLoop(const Witnesses& witnesses, const Stall& stall) const {
  const std::string_view where = stall.loop != kNone ? "were still in this loop" : "were still making recursive calls";
  const std::string left =
      stall.passesLeft > stall.passesMade ? fmt::format(", with at least {} to go", grouped(stall.passesLeft)) : "";
  Finding note = findingAtLoop(
      witnesses, stall.loop, FindingKind::LimitReached,
      fmt::format(
          "{} after {} passes{}. That is beyond warpwalk's own limit, so it stopped the run. It need not be a mistake.",
          witnesses.threadCount() == 1 ? replaced(where, "were", "was") : std::string(where), grouped(stall.passesMade),
          left));

  // The limit is for a block, and the suggestion leaves room for loops that the thread has not reached.
  const uint64_t needed = stall.passesMade + stall.passesLeft;
  const uint64_t perThread = std::min<uint64_t>(std::max(2 * needed, 8 * stall.passesMade), UINT32_MAX);
  note.hint = needed >= UINT32_MAX
                  ? "No thread can make that many passes under warpwalk. Check the code with a smaller input."
                  : fmt::format("To go on, run it again with --max-passes {}. Or check the code with a smaller input.",
                                roundedUpToOneDigit(perThread * launch().warpsPerBlock()));
  return note;
}

Finding ProgressCheck::describeEndlessLoop(const Witnesses& witnesses, const Stall& stall) const {
  Finding finding = findingAtLoop(witnesses, stall.loop, FindingKind::NoProgress,
                                  "kept going round this loop, so the run was stopped.");
  if (stall.cause == Stall::Cause::WaitsForBlocks) {
    const std::optional<Card>& card = options_.card.model;
    finding.text += fmt::format(
        " This is a deadlock: only {} of the {} blocks fit on {} at once. All of those are waiting, and the others "
        "cannot start until one ends.",
        grouped(stall.residentBlocks), grouped(launch().blockCount()), card ? "the " + card->name : "even a large GPU");
  }
  addThreadGroups(finding);
  finding.hint = hintOnEndlessLoop(stall.cause);
  return finding;
}

Finding ProgressCheck::describeDeadlock() const {
  // The witnesses are the waiting threads of the first block that has any.
  Witnesses witnesses;
  for (const auto& [index, block] : running_.all()) {
    for (const Event& latest : block | std::views::join) {
      if (!siteOf(latest).waitsForOthers()) continue;
      for (const uint32_t lane : Lanes{latest.lanes}) witnesses.add(latest, lane);
    }
    if (witnesses.threadCount() != 0) break;
  }
  if (witnesses.threadCount() == 0) {
    return {.kind = FindingKind::NoProgress, .text = "The launch made no more progress, so it was stopped."};
  }

  DeadlockWords words = deadlockWordsAt(launch(), siteAt(witnesses.site()), blocksFinished_);
  Finding finding = witnesses.finding(launch(), FindingKind::NoProgress, words.what);
  addThreadGroups(finding);
  finding.hint = std::move(words.hint);
  return finding;
}

Finding ProgressCheck::describeFullLog() const {
  Witnesses witnesses;
  for (const uint32_t lane : Lanes{latestInLoop_.lanes}) witnesses.add(latestInLoop_, lane);

  Finding finding =
      witnesses.finding(launch(), FindingKind::LimitReached,
                        "had not left this loop when their block filled the GPU's whole log, so the run was stopped.");
  finding.hint = "To go on, run it again with --device cpu.";
  return finding;
}

void ProgressCheck::report(std::vector<Finding>& findings) {
  for (const auto& [index, witnesses] : stops_) {
    if (siteAt(index).kind == SiteKind::Trap) findings.push_back(describeTrap(witnesses));
  }
}

void ProgressCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  record.blocksChecked = blocksFinished_;

  for (const auto& [index, witnesses] : stops_) {
    const Site& site = siteAt(index);
    if (site.kind == SiteKind::Trap) {
      findings.push_back(describeTrap(witnesses));
    } else if (site.operation.overflowsStack) {
      findings.push_back(describeStackOverflow(witnesses));
    } else if (record.stall.cause == Stall::Cause::Limit) {
      findings.push_back(describeLongLoop(witnesses, record.stall));
    } else {
      findings.push_back(describeEndlessLoop(witnesses, record.stall));
    }
  }

  if (record.end == RunEnd::Deadlocked) findings.push_back(describeDeadlock());
  if (record.end == RunEnd::LogFull && latestInLoop_.lanes != 0) findings.push_back(describeFullLog());
}

}  // namespace

std::unique_ptr<Observer> makeProgressCheck(const ObserverContext& context) {
  return std::make_unique<ProgressCheck>(context);
}

}  // namespace warpwalk::analysis
