#include "runtime/run_progress.hpp"

#include <utility>

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostEarlyFindings = 20;
/// The time left is forecast from this many reports, since a launch's first blocks are much slower than the others.
constexpr size_t kMostMarks = 32;

/// Adds a finding, unless the list has one of its kind on its line.
void addEarly(std::vector<EarlyFinding>& list, EarlyFinding finding) {
  const auto isAlike = [&](const EarlyFinding& each) { return each.kind == finding.kind && each.line == finding.line; };
  if (list.size() < kMostEarlyFindings && std::ranges::none_of(list, isAlike)) list.push_back(std::move(finding));
}

/// Adds the errors and the warnings.
void addEarly(std::vector<EarlyFinding>& list, std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    if (finding.severity() == Severity::Note) continue;
    addEarly(list, {std::string(nameOf(finding.kind)), finding.lines.empty() ? 0 : finding.lines[0], finding.isError(),
                    finding.message()});
  }
}

}  // namespace

void RunProgress::begin(const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  kernel_ = launch.program.name.substr(0, launch.program.name.find('<'));
  threads_ = launch.threadCount();
  marks_.clear();
}

void RunProgress::advance(const analysis::Interim& interim) {
  const std::scoped_lock lock(mutex_);
  marks_.push_back({std::chrono::steady_clock::now(), interim.threadsEnded});
  if (marks_.size() > kMostMarks) marks_.pop_front();
  ofLaunch_.clear();
  addEarly(ofLaunch_, interim.findings);
}

void RunProgress::end() {
  const std::scoped_lock lock(mutex_);
  kernel_.clear();
  ofLaunch_.clear();
  ++launches_;
}

void RunProgress::noteFindings(std::span<const Finding> findings) {
  const std::scoped_lock lock(mutex_);
  addEarly(earlier_, findings.subspan(std::exchange(notedFindings_, findings.size())));
}

std::optional<double> RunProgress::secondsLeft() const {
  if (marks_.size() < 2 || marks_.back().threadsEnded == marks_.front().threadsEnded) return std::nullopt;
  const std::chrono::duration<double> time = marks_.back().time - marks_.front().time;
  return time.count() *
         shareOf(threads_ - marks_.back().threadsEnded, marks_.back().threadsEnded - marks_.front().threadsEnded);
}

RunStatus RunProgress::status() const {
  const std::scoped_lock lock(mutex_);
  RunStatus status{.phase = RunStatus::Phase::HostCode, .launchesDone = launches_, .findings = earlier_};
  if (kernel_.empty()) return status;

  status.phase = RunStatus::Phase::Kernel;
  status.kernel = kernel_;
  status.threads = threads_;
  status.threadsEnded = marks_.empty() ? 0 : marks_.back().threadsEnded;
  status.secondsLeft = secondsLeft();
  for (const EarlyFinding& finding : ofLaunch_) addEarly(status.findings, finding);
  return status;
}

}  // namespace warpwalk::runtime
