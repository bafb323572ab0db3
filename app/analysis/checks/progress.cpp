#include "analysis/checks/progress.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {

void Progress::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.loop != kNone) latest_ = event;
    std::vector<Event>& places = running_.of(event.block, size_t{launch().warpsPerBlock()})[event.warp];
    std::erase_if(places, [&](Event& place) { return (place.lanes &= ~event.lanes) == 0; });
    if (!site.endsThread() || site.kind == SiteKind::Stalled) places.push_back(event);
    if (!site.endsThread()) continue;
    if (site.kind == SiteKind::Unsupported) {
      launch().program.failUnsupported(site.line, site.text);
    }
    for (const uint32_t lane : Lanes{site.kind == SiteKind::Exit ? 0 : event.lanes}) {
      stops_[event.site].add(event, lane);
    }
    if (site.kind != SiteKind::Stalled) running_.endThreads(event, [this](const Block&) { ++blocksFinished_; });
  }
}

void Progress::addPlaces(Finding& finding) const {
  const Program& program = launch().program;
  Parties parties(launch());
  for (const std::vector<Event>& places : running_.all().at(finding.witness.block)) {
    for (const Event& place : places) {
      const Site& site = siteOf(place);
      const bool waits = site.kind == SiteKind::Barrier || site.kind == SiteKind::Collective;
      if (waits && (site.loop == kNone || site.loop != program.sites[finding.site].loop ||
                    program.sites[finding.site].kind != SiteKind::Stalled)) {
        parties.add(place.warp, place.lanes, waitingText(program, place.site), false, place.site);
        continue;
      }
      const uint32_t head = site.loop != kNone ? program.loops[site.loop].firstSite : place.site;
      const std::string line = program.lineName(program.sites[head].line, program.line);
      const LaneMask left = !site.testsLoop ? 0 : place.lanes & (site.trueWhenTaken ? ~place.flagged : place.flagged);
      parties.add(place.warp, place.lanes & ~left, (site.loop != kNone ? "are in the loop on " : "are on ") + line,
                  site.loop != kNone, head);
      parties.add(place.warp, left, "have left the loop on " + line, false);
    }
  }
  finding.text += fmt::format(" In block {}, {}.", pointText(launch().grid, finding.witness.block), parties.text());
  parties.describeIn(finding);
}

Finding Progress::describeStop(const Witnesses& witnesses) const {
  const Site& site = launch().program.sites[witnesses.site()];
  const std::string first = witnesses.firstText(launch());
  if (site.kind == SiteKind::Trap) {
    Finding finding =
        witnesses.finding(launch(), FindingKind::Assertion,
                          site.text.empty() ? fmt::format("reached a trap. {}.", first)
                                            : fmt::format("failed the assertion `{}`. {}{}.", site.text, first,
                                                          log_.circumstancesOf(witnesses.first()).whereText()));
    finding.hint = "These threads stop here. On a GPU, the whole launch would end with an error.";
    return finding;
  }
  const bool stack = !site.text.empty();
  Finding finding =
      witnesses.finding(launch(), FindingKind::NoProgress,
                        stack ? fmt::format("ran out of stack in recursive calls, so the run was stopped. {}.", first)
                              : "went round this loop without an end, so the run was stopped.");
  const bool polls = std::ranges::any_of(
      launch().program.sites, [&](const Site& other) { return other.synchronising && other.loop == site.loop; });
  finding.hint =
      stack   ? "Check that every recursion reaches its last call."
      : polls ? "The loop waits for a value that never comes. Check that another thread writes it, and that this "
                "thread is not itself waiting at a barrier or in a block that has not started."
              : "Check that the loop's condition can become false. If it only needs longer, raise --max-passes.";
  if (!stack) addPlaces(finding);
  return finding;
}

Finding Progress::describeDeadlock() const {
  Witnesses witnesses;
  for (const auto& [index, block] : running_.all()) {
    for (const Event& place : block | std::views::join) {
      const bool waits = siteOf(place).kind == SiteKind::Barrier || siteOf(place).kind == SiteKind::Collective;
      for (const uint32_t lane : Lanes{waits ? place.lanes : 0}) witnesses.add(place, lane);
    }
    if (witnesses.threadCount() != 0) break;
  }
  if (witnesses.threadCount() == 0) {
    return {.kind = FindingKind::NoProgress, .text = "The launch made no more progress, so it was stopped."};
  }
  Finding finding =
      witnesses.finding(launch(), FindingKind::NoProgress, "wait for each other for ever, so the run was stopped.");
  addPlaces(finding);
  finding.hint =
      "Every thread that a mask names must reach that warp function, and every thread of the block must reach the "
      "barrier.";
  return finding;
}

void Progress::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  record.blocksChecked = blocksFinished_;
  for (const auto& [site, witnesses] : stops_) findings.push_back(describeStop(witnesses));
  if (record.end == RunEnd::Deadlocked) findings.push_back(describeDeadlock());
  if (record.end != RunEnd::LogFull || latest_.lanes == 0) return;
  Witnesses witnesses;
  for (const uint32_t lane : Lanes{latest_.lanes}) witnesses.add(latest_, lane);
  findings.push_back(
      witnesses.finding(launch(), FindingKind::NoProgress,
                        "had not left this loop when their block filled the GPU's whole log, so the run was stopped."));
  findings.back().hint =
      "Check that the loop's condition can become false. If it only needs longer, use more blocks or --device cpu.";
}

}  // namespace warpwalk::analysis
