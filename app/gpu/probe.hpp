#pragma once

#include "trace/address.hpp"

// The structures that the host shares with the probe on the GPU.
namespace warpwalk::gpu {

/// Precedes the words of each event in the log, which are as a RangeLog has them.
struct LogHeader {
  uint32_t site;
  uint32_t block;
  uint32_t lanes;    ///< The mask of the lanes that have words in the event.
  uint32_t flagged;  ///< The lanes that took the branch, or whose access was bad.
  uint32_t warp;
  uint32_t multiprocessor;  ///< The SM that ran the warp.
};
inline constexpr uint32_t kHeaderWords = sizeof(LogHeader) / sizeof(uint64_t);

/// A lock that serves its callers in the order in which they came.
struct TicketLock {
  uint32_t next;     ///< The ticket that the next caller gets.
  uint32_t serving;  ///< The ticket that holds the lock.
};

/// Blocks share this many locks for their shared memory.
inline constexpr uint32_t kSharedLocks = 255;

/// What the probe changes as a kernel runs. The host zeroes it before each launch.
struct ProbeState {
  /// The number of words that events have asked for, which may be more than the log holds.
  unsigned long long cursor;
  /// The position of the first event that did not fit, with its bits inverted. That lets atomicMax find the lowest
  /// position, starting from zero.
  unsigned long long overflowAt;
  /// Once this is set, every thread exits at its next loop pass.
  uint32_t stop;
  /// A thread has stopped the launch, because it seemed to wait for ever for the grid or for a barrier object.
  uint32_t gaveUp;
  /// Lanes that have no place in the log write their words here.
  alignas(128) uint64_t discard[16];
  /// How often blocks have come to a `grid.sync()`, all together.
  alignas(128) unsigned long long gridArrivals;
  /// The first lock is for global memory, and the others are for blocks' shared memory.
  alignas(128) TicketLock locks[1 + kSharedLocks];
};

/// What the host tells the probe before a launch. All its pointers are device addresses.
struct ProbeControl {
  ProbeState* state;
  uint64_t* log;
  uint64_t logWords;            ///< The log's capacity.
  const Placement* placements;  ///< Says where the array of each address range is stored.
  uint64_t rangeCount;          ///< The number of placements.
  const HostWindow* windows;
  uint64_t windowCount;
  uint8_t* buffers;      ///< The storage of all global and constant arrays.
  uint8_t* arguments;    ///< The real kernel's arguments.
  uint32_t sharedBytes;  ///< A block's static and dynamic shared memory together.
};

}  // namespace warpwalk::gpu
