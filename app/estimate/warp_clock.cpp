#include "estimate/warp_clock.hpp"

namespace warpwalk::estimate {

Moment WarpClock::startOf(const Step& step) const {
  Moment start = opened_;
  for (const uint32_t input : step.inputs) start = later(start, ready_[input]);
  return start;
}

Moment WarpClock::startOfAccess(const Step& step, bool isShared) const {
  Moment start = startOf(step);
  if (!step.readOnly) start = later(start, latestStore_[isShared ? 1 : 0]);
  const bool needsRegisters = !isShared && step.site.kind == SiteKind::Load;
  return needsRegisters && awaitedWords_.size() >= mostAwaitedWords_ ? later(start, awaitedWords_.front()) : start;
}

void WarpClock::note(const Step& step, Moment start, Moment result) {
  for (const uint32_t index : step.results) ready_[index] = result;
  // What costs nothing is no instruction of the machine's, and so holds nothing up.
  if (step.issueNs == 0 && step.role == Step::Role::Plain) return;

  latestStart_ = later(latestStart_, start);
  issueNs_ += step.issueNs;
  if (start.uncached - start.cached > opened_.uncached - opened_.cached + 1) lateIssueNs_ += step.issueNs;
}

void WarpClock::issue(const Step& step) {
  const Moment start = startOf(step);
  note(step, start, start + step.latencyNs);

  const bool endsUnrolledPass =
      step.role == Step::Role::UnrolledBranch && ++unrolledBranches_ % MachineCode::kUnrolledPasses == 0;
  if (step.role == Step::Role::Branch || endsUnrolledPass) waitUntil(settle() + speeds_->branchLatencyNs);
}

void WarpClock::issueAccess(const Step& step, bool isShared, Moment start, Moment arrival, double pipeNs) {
  note(step, start, arrival);
  pipeNs_ += pipeNs;
  if (step.site.kind != SiteKind::Load) {
    latestStore_[isShared ? 1 : 0] = start;
  } else if (!isShared) {
    awaitedWords_.insert(awaitedWords_.end(), divideRoundingUp(step.site.bytes, 4), arrival);
    while (awaitedWords_.size() > mostAwaitedWords_) awaitedWords_.pop_front();
  }
}

Moment WarpClock::settle(bool atBarrier) {
  const Moment end = later(latestStart_, opened_ + std::max(issueNs_, pipeNs_));
  if (stretches != nullptr) {
    const Moment wait = later(end - opened_ + -issueNs_, {});
    stretches->push_back({issueNs_ - lateIssueNs_, wait});
    stretches->push_back({lateIssueNs_, {}, atBarrier});
  }

  waitUntil(end);
  issueNs_ = pipeNs_ = lateIssueNs_ = 0;
  awaitedLines = 0;
  return end;
}

}  // namespace warpwalk::estimate
