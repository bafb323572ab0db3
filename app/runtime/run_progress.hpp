#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "trace/device/console.hpp"
#include "trace/launch.hpp"

namespace warpwalk::runtime {

/// How far a program has come. The thread that runs launches updates it, and the one that reports progress reads it.
class RunProgress {
 public:
  /// Notes that a launch has begun.
  void begin(const Launch& launch);
  void addEndedThreads(uint64_t count) { threadsEnded_ += count; }
  /// Counts a launch as done.
  void end();
  [[nodiscard]] RunStatus status() const;

 private:
  mutable std::mutex mutex_;
  std::string kernel_;  ///< The running kernel's name. It is empty between launches.
  uint64_t launches_ = 0;
  uint64_t threads_ = 0;
  std::atomic<uint64_t> threadsEnded_ = 0;
};

}  // namespace warpwalk::runtime
