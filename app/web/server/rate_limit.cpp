#include "web/server/rate_limit.hpp"

#include <algorithm>

namespace warpwalk::web {

double RateLimit::tokensIn(const Bucket& bucket, Clock::time_point now) const {
  return std::min(burst_, bucket.tokens + perSecond_ * std::chrono::duration<double>(now - bucket.filled).count());
}

bool RateLimit::admits(const std::string& sender, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  // A full bucket is as good as none, so senders that have gone take no memory.
  if (now - swept_ > std::chrono::minutes(1)) {
    swept_ = now;
    std::erase_if(buckets_, [&](const auto& entry) { return tokensIn(entry.second, now) >= burst_; });
  }

  Bucket& bucket = buckets_.try_emplace(sender, Bucket{burst_, now}).first->second;
  bucket = {tokensIn(bucket, now), now};
  if (bucket.tokens < 1) return false;
  --bucket.tokens;
  return true;
}

}  // namespace warpwalk::web
