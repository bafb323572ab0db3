#include "analysis/interim_reporter.hpp"

namespace warpwalk::analysis {
namespace {

constexpr std::chrono::milliseconds kBetweenInterims{150};
/// To word the findings can take long. It gets no more than one part in this many of the launch's time.
constexpr int kWordingShare = 20;

}  // namespace

InterimReporter::InterimReporter(const Launch& launch, std::function<std::vector<Finding>()> findingsSoFar,
                                 std::function<void(const Interim&)> onInterim)
    : launch_(launch),
      findingsSoFar_(std::move(findingsSoFar)),
      onInterim_(std::move(onInterim)),
      nextReport_(Clock::now() + kBetweenInterims) {}

void InterimReporter::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (launch_.program.sites[event.site].endsThread()) interim_.threadsEnded += laneCount(event.lanes);
  }
  reportIfDue();
}

void InterimReporter::consumeDigest(const BlockDigest& /*digest*/) {
  interim_.threadsEnded += launch_.threadsPerBlock();
  reportIfDue();
}

void InterimReporter::reportIfDue() {
  const Clock::time_point now = Clock::now();
  if (now < nextReport_) return;

  if (now >= nextFindings_) {
    interim_.findings = findingsSoFar_();
    nextFindings_ = now + kWordingShare * (Clock::now() - now);
  }
  onInterim_(interim_);
  nextReport_ = Clock::now() + kBetweenInterims;
}

}  // namespace warpwalk::analysis
