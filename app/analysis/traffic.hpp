#pragma once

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
  std::vector<Bytes> read_{map().placements().size() / kRangesPerIndex + 1};
  std::vector<Bytes> written_{read_};
};

}  // namespace warpwalk::analysis
