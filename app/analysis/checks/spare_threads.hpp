#pragma once

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Counts idle threads, and notes blocks with nothing to do and warps that a block leaves partly empty.
class SpareThreads final : public Observer {
 public:
  SpareThreads(const Launch& launch, const MemoryMap& map)
      : Observer(launch, map), busy_(size_t{launch.blockCount()} * launch.warpsPerBlock()) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool onlyCounts() const override { return true; }

 private:
  std::vector<LaneMask> busy_;  ///< By block and warp: the lanes that have touched a buffer.
  bool prints_ = false;
};

}  // namespace warpwalk::analysis
