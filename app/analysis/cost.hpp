#pragma once

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Counts what loads, stores and branches cost as they are written. The optimiser may do better.
class CostCounter final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  void countAccess(const EventLog& batch, const Event& event);

  Cost cost_;
};

}  // namespace warpwalk::analysis
