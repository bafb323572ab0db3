#pragma once

#include <map>

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Keeps a launch's events for replay: all of them while they fit the budget, and beyond it those of the first
/// blocks, the last blocks, blocks in which something went wrong, and the one that was asked for.
class EventKeeper final : public Observer {
 public:
  EventKeeper(const Launch& launch, const MemoryMap& map, uint64_t budgetBytes, uint32_t wantedBlock)
      : Observer(launch, map), budget_(budgetBytes), wanted_(wantedBlock) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  struct Block {
    uint64_t bytes = 0;
    bool faulty = false;
  };

  void makeRoom();

  uint64_t budget_;
  uint32_t wanted_;  ///< kNone for none.
  EventLog log_;
  std::map<uint32_t, Block> kept_;
  std::vector<bool> dropped_;  ///< By block.
  bool truncated_ = false;
};

}  // namespace warpwalk::analysis
