#pragma once

#include "runtime/launch_memo.hpp"
#include "runtime/run_progress.hpp"

namespace warpwalk::runtime {

/// Notes what the host must hear of: the bytes that were written, and the threads that stopped.
class LaunchWatch final : public EventSink {
 public:
  LaunchWatch(const Launch& launch, RunProgress& progress, LaunchOutcome& outcome)
      : launch_(launch), progress_(progress), outcome_(outcome) {}

  void consume(const EventLog& batch) override;

 private:
  void noteTrap(const Event& event, const Site& site);

  const Launch& launch_;
  RunProgress& progress_;
  LaunchOutcome& outcome_;
  uint64_t latestRange_ = ~uint64_t{0};
  WrittenSpan* latest_ = nullptr;
};

}  // namespace warpwalk::runtime
