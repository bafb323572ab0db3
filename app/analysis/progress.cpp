#include "analysis/progress.hpp"

#include <fmt/format.h>

#include "trace/error.hpp"
#include "trace/text.hpp"

namespace warpwalk::analysis {

void Progress::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.loop != kNone) latest_ = event;
    Block& block = running_[event.block];
    std::erase_if(block.waits,
                  [&](Event& wait) { return wait.warp == event.warp && (wait.lanes &= ~event.lanes) == 0; });
    if (site.kind == SiteKind::Barrier || site.kind == SiteKind::Collective) block.waits.push_back(event);
    if (!site.endsThread()) continue;
    if (site.kind == SiteKind::Unsupported) {
      fail("{}: warpwalk does not support {}", launch().program.placeOf(site.line), site.text);
    }
    for (const uint32_t lane : Lanes{site.kind == SiteKind::Exit ? 0 : event.lanes}) {
      stops_[event.site].add(event, lane);
    }
    if (site.kind != SiteKind::Stalled) block.exited += laneCount(event.lanes);
    if (block.exited < launch().threadsPerBlock()) continue;
    running_.erase(event.block);
    ++blocksFinished_;
  }
}

Finding Progress::describeStop(const Witnesses& witnesses) const {
  const Site& site = launch().program.sites[witnesses.site()];
  const std::string first = witnesses.firstText(launch());
  if (site.kind == SiteKind::Trap) {
    Finding finding =
        witnesses.finding(launch(), FindingKind::Assertion,
                          site.text.empty() ? fmt::format("reached a trap. {}.", first)
                                            : fmt::format("failed the assertion `{}`. {}.", site.text, first));
    finding.hint = "These threads stop here. On a GPU, the whole launch would end with an error.";
    return finding;
  }
  const bool stack = !site.text.empty();
  Finding finding = witnesses.finding(
      launch(), FindingKind::NoProgress,
      fmt::format("{}, so the run was stopped. {}.",
                  stack ? "ran out of stack in recursive calls" : "went round this loop without an end", first));
  finding.hint = stack
                     ? "Check that every recursion reaches its last call."
                     : "Check that the loop's condition can become false. If it only needs longer, raise --max-passes.";
  return finding;
}

Finding Progress::describeDeadlock() const {
  std::map<uint32_t, uint32_t> threadsByLine;
  Witnesses witnesses;
  for (const auto& [index, block] : running_) {
    for (const Event& wait : block.waits) {
      threadsByLine[siteOf(wait).line.line] += laneCount(wait.lanes);
      for (const uint32_t lane : Lanes{wait.lanes}) witnesses.add(wait, lane);
    }
    if (!block.waits.empty()) break;
  }
  if (threadsByLine.empty()) {
    return {.kind = FindingKind::NoProgress, .message = "The launch made no more progress, so it was stopped."};
  }
  std::vector<std::string> places;
  places.reserve(threadsByLine.size());
  for (const auto& [line, threads] : threadsByLine) places.push_back(fmt::format("{} at line {}", threads, line));
  Finding finding = witnesses.finding(launch(), FindingKind::NoProgress,
                                      fmt::format("of one block wait for each other for ever: {}.", listed(places)));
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
