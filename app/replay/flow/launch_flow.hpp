#pragma once

#include <stop_token>

#include "replay/flow/thread_flow.hpp"
#include "replay/timeline.hpp"

namespace warpwalk::replay {

/// The dataflow of one launch: each thread's flow, made when it is first asked for, and an index of the writes to
/// memory, which carry values from one thread to another.
class LaunchFlow {
 public:
  /// Writes are indexed by aligned words of this size.
  static constexpr uint32_t kWordBytes = 4;

  /// The part of one thread's write that falls into one word.
  struct Write {
    uint64_t word = 0;  ///< The address, divided by kWordBytes.
    uint32_t event = 0;
    ThreadId thread;
    uint32_t avoidedNode = kNone;  ///< If the thread branched past this write, the AvoidedWrite node in its flow.
    uint8_t byteMask = 0;          ///< One bit for each byte of the word that it writes.
    uint32_t bits = 0;             ///< The written bytes, at their places in the word.

    [[nodiscard]] bool isAvoided() const { return avoidedNode != kNone; }
  };

  /// Returns the mask of `size` bytes at `address` within their word.
  static uint32_t byteMaskOf(uint64_t address, uint32_t size) { return ((1U << size) - 1) << (address % kWordBytes); }
  /// Returns the number of bits in a word below the byte at `address`.
  static uint32_t shiftOf(uint64_t address) { return 8 * static_cast<uint32_t>(address % kWordBytes); }

  LaunchFlow(const Recording& recording, uint32_t launch);

  const ThreadFlow& flowOf(ThreadId thread);
  /// Returns the real and the avoided writes to the word at `address`, in the order of the log. `block` matters only
  /// for shared memory. Throws an Error when asked to stop.
  std::span<const Write> writesTo(uint64_t address, uint32_t block, const std::stop_token& stop);
  /// Whether the log has every event of every block.
  [[nodiscard]] bool isWhole() const { return !record.truncated && record.keptBlocks.size() == record.blocksChecked; }

  const LaunchRecord& record;
  const MemoryMap map;
  const ReplayCode code;
  const Timeline timeline;

 private:
  /// The writes to one scope, which is either one block's shared memory or all the buffers.
  struct Writes {
    std::vector<Write> all;
    bool indexed = false;  ///< The avoided writes have been added, and `all` is sorted by word.
  };

  /// Adds a copy of `write` for each word that the `size` bytes at `address` fall into.
  void addWrite(uint64_t address, uint32_t size, const void* bytes, Write write);
  void addAvoidedWrites(uint32_t scope, const std::stop_token& stop);

  DataBranches branches_;
  std::map<ThreadId, ThreadFlow> flows_;
  std::map<uint32_t, Writes> writes_;  ///< Keyed by scope: the block for shared memory, and kNone for the buffers.
};

}  // namespace warpwalk::replay
