#pragma once

#include <functional>
#include <map>

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Keeps a launch's events for replay: all of them while they fit the budget, and beyond it those of the first
/// blocks, the last blocks, blocks that a finding names, and the one that was asked for.
class EventKeeper final : public Observer {
 public:
  EventKeeper(const Launch& launch, const MemoryMap& map, uint64_t budgetBytes, uint32_t wantedBlock,
              std::function<bool(uint32_t)> suspected)
      : Observer(launch, map), budget_(budgetBytes), wanted_(wantedBlock), suspected_(std::move(suspected)) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  void makeRoom();

  uint64_t budget_;
  uint32_t wanted_;  ///< kNone for none.
  std::function<bool(uint32_t)> suspected_;
  EventLog log_;
  std::map<uint32_t, uint64_t> kept_;  ///< The bytes of each block.
  std::vector<bool> dropped_;          ///< By block.
  bool truncated_ = false;
};

}  // namespace warpwalk::analysis
