#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "trace/console.hpp"
#include "trace/launch.hpp"

namespace warpwalk::runtime {

/// How far a program has come. One thread tells it, and another asks.
class RunProgress {
 public:
  void begin(const Launch& launch);
  void addEndedThreads(uint64_t count) { threadsEnded_ += count; }
  void end();
  [[nodiscard]] RunStatus status() const;

 private:
  mutable std::mutex mutex_;
  std::string kernel_;  ///< Empty between launches.
  uint64_t launches_ = 0;
  uint64_t threads_ = 0;
  std::atomic<uint64_t> threadsEnded_ = 0;
};

}  // namespace warpwalk::runtime
