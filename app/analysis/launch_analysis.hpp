#pragma once

#include "analysis/checks/launch_limits.hpp"

namespace warpwalk::analysis {

struct RunOptions {
  RunLimits limits;
  uint64_t keptBytes = 0;         ///< The budget for the events that replay needs; 0 keeps none.
  EventSink* listener = nullptr;  ///< Also gets every event.
  std::string wantedBlock;        ///< Such as "3" or "3,1": its events are kept before any others.
  uint32_t mostSharedBytes = kMostSharedBytes;
  /// Races, barriers and spare threads, which mean nothing in a trial or in a serial version.
  bool checksCooperation = true;
  bool countsTraffic = false;
  uint64_t shadowBytes = 2 * kGiB;  ///< What the search for races may remember, unless the device may take more.
  Limits sizeLimits;
};

/// Runs one launch on `memory` under every check, fills in the rest of its record, and returns its findings, causes
/// first. A launch that CUDA would refuse is not run.
std::vector<Finding> runChecked(Device& device, LaunchRecord& record, std::span<const Array> buffers,
                                MemoryImage& memory, const RunOptions& options);
std::vector<Finding> runChecked(Device& device, LaunchRecord& record, const MemoryMap& map, MemoryImage& memory,
                                const RunOptions& options);

}  // namespace warpwalk::analysis
