#pragma once

#include "runtime/launch/launch_memo.hpp"
#include "runtime/run_progress.hpp"

namespace warpwalk::runtime {

/// Watches a launch's events for what the host must hear of: the bytes that were written, and the threads that trapped.
/// It also counts the threads that have ended, for the progress report.
class LaunchWatch final : public EventSink {
 public:
  LaunchWatch(const Launch& launch, RunProgress& progress, LaunchOutcome& outcome)
      : launch_(launch), progress_(progress), outcome_(outcome) {}

  void consume(const EventLog& batch) override;

 private:
  void noteWrite(uint64_t address, WrittenSpan span);
  void noteTrap(const Event& event, const Site& site);

  const Launch& launch_;
  RunProgress& progress_;
  LaunchOutcome& outcome_;
  // Most writes go to the same buffer as the one before, so the latest lookup in `outcome_.written` is remembered.
  uint64_t latestRange_ = ~uint64_t{0};
  WrittenSpan* latestSpan_ = nullptr;
};

}  // namespace warpwalk::runtime
