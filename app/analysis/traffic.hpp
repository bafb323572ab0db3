#pragma once

#include <map>

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Counts how many different bytes of each buffer are read, and how many are written.
class TrafficCounter final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool onlyCounts() const override { return true; }

 private:
  /// By buffer, and then by byte.
  std::map<uint64_t, Bytes> read_;
  std::map<uint64_t, Bytes> written_;
};

}  // namespace warpwalk::analysis
