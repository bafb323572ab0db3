#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace warpwalk::web {

/// A token bucket for each sender. Any thread may use it.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  /// A sender may make `burst` requests at once, and `perSecond` in the long run.
  RateLimit(double burst, double perSecond) : burst_(burst), perSecond_(perSecond) {}

  /// Counts a request, and returns whether it is within the limit.
  bool admits(const std::string& sender, Clock::time_point now = Clock::now());

 private:
  struct Bucket {
    double tokens = 0;
    Clock::time_point filled;
  };

  [[nodiscard]] double tokensIn(const Bucket& bucket, Clock::time_point now) const;

  double burst_;
  double perSecond_;
  std::mutex mutex_;
  std::map<std::string, Bucket> buckets_;
  Clock::time_point swept_;
};

}  // namespace warpwalk::web
