#pragma once

#include <chrono>

#include "analysis/ahead/block_digest.hpp"

namespace warpwalk::analysis {

/// How a launch stands while it runs.
struct Interim {
  uint64_t threadsEnded = 0;
  std::vector<Finding> findings;
};

/// Makes a few reports a second on a launch, on the thread that gives it events and digests.
class InterimReporter final : public DigestSink {
 public:
  InterimReporter(const Launch& launch, std::function<std::vector<Finding>()> findingsSoFar,
                  std::function<void(const Interim&)> onInterim);

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& digest) override;

 private:
  using Clock = std::chrono::steady_clock;

  void reportIfDue();

  const Launch& launch_;
  std::function<std::vector<Finding>()> findingsSoFar_;
  std::function<void(const Interim&)> onInterim_;
  Interim interim_;
  Clock::time_point nextReport_;
  Clock::time_point nextFindings_;
};

}  // namespace warpwalk::analysis
