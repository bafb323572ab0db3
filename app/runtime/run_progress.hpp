#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "analysis/interim_reporter.hpp"
#include "trace/device/console.hpp"

namespace warpwalk::runtime {

/// How far a run has come. The thread that runs launches updates it, and any thread may read it.
class RunProgress {
 public:
  /// Notes that a launch has begun.
  void begin(const Launch& launch);
  /// Takes in a report on that launch.
  void advance(const analysis::Interim& interim);
  /// Counts a launch as done.
  void end();
  /// Takes in all the findings besides those of a running launch. Their list only ever grows.
  void noteFindings(std::span<const Finding> findings);

  [[nodiscard]] RunStatus status() const;

 private:
  struct Mark {
    std::chrono::steady_clock::time_point time;
    uint64_t threadsEnded = 0;
  };

  [[nodiscard]] std::optional<double> secondsLeft() const;

  mutable std::mutex mutex_;
  std::string kernel_;  ///< The running kernel's name. It is empty between launches.
  uint64_t launches_ = 0;
  uint64_t threads_ = 0;
  std::deque<Mark> marks_;  ///< The latest reports on the running launch, oldest first.
  std::vector<EarlyFinding> ofLaunch_;
  std::vector<EarlyFinding> earlier_;
  size_t notedFindings_ = 0;
};

}  // namespace warpwalk::runtime
