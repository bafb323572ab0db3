#pragma once

#include <map>

#include "analysis/observer.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Counts the blocks that ran to their end, and explains the threads that did not: failed assertions, endless loops
/// and deadlocks.
class Progress final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  struct Block {
    std::vector<Event> waits;  ///< For each barrier and collective, the lanes whose latest event it is.
    uint32_t exited = 0;
  };

  [[nodiscard]] Finding describeStop(const Witnesses& witnesses) const;
  [[nodiscard]] Finding describeDeadlock() const;

  std::map<uint32_t, Block> running_;
  std::map<uint32_t, Witnesses> stops_;  ///< By site.
  Event latest_;
  uint32_t blocksFinished_ = 0;
};

}  // namespace warpwalk::analysis
