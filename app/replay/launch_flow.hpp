#pragma once

#include <stop_token>

#include "replay/thread_flow.hpp"
#include "replay/timeline.hpp"

namespace warpwalk::replay {

/// The flows of one launch's threads, made when first asked for, and who wrote what between them.
class LaunchFlow {
 public:
  /// One thread's part in up to four aligned bytes of memory.
  struct Write {
    uint64_t word = 0;  ///< The address, divided by 4.
    uint32_t event = 0;
    ThreadId thread;
    uint32_t avoided = kNone;  ///< The node, if the thread chose not to write.
    uint8_t bytes = 0;         ///< One bit for each.
    uint32_t bits = 0;
  };

  LaunchFlow(const Recording& recording, uint32_t launch);

  const ThreadFlow& flowOf(ThreadId thread);
  /// In the order of the log. `block` counts for shared memory only.
  std::span<const Write> writesTo(uint64_t address, uint32_t block, const std::stop_token& stop);
  /// Whether the log has every event of every block.
  [[nodiscard]] bool isWhole() const { return !record.truncated && record.keptBlocks.size() == record.blocksChecked; }

  const LaunchRecord& record;
  const MemoryMap map;
  const ReplayCode code;
  const Timeline timeline;

 private:
  struct Writes {
    std::vector<Write> all;
    bool ready = false;
  };

  void add(uint64_t address, uint32_t size, const void* bytes, Write write);
  void addAvoidedWrites(uint32_t scope, const std::stop_token& stop);

  Choices choices_;
  std::map<ThreadId, ThreadFlow> flows_;
  std::map<uint32_t, Writes> writes_;  ///< By block for shared memory, and under kNone for the buffers.
};

}  // namespace warpwalk::replay
