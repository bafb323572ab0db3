#pragma once

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// The notes on threads that a launch wastes: blocks with nothing to do, and warps that a block leaves partly empty.
class SpareThreads final : public Observer {
 public:
  SpareThreads(const Launch& launch, const MemoryMap& map) : Observer(launch, map), busy_(launch.blockCount()) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  std::vector<bool> busy_;  ///< By block: it has touched a buffer.
  bool prints_ = false;
};

}  // namespace warpwalk::analysis
