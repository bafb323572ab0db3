#pragma once

#include "trace/address.hpp"

// The memory that the host and the probe on the GPU share.
namespace warpwalk::gpu {

/// Precedes the words of each event in the log.
struct LogHeader {
  uint32_t site;
  uint32_t block;
  uint32_t lanes;
  uint32_t flagged;
  uint32_t warp;
  uint32_t multiprocessor;
};
inline constexpr uint32_t kHeaderWords = sizeof(LogHeader) / sizeof(uint64_t);

struct TicketLock {
  uint32_t next;
  uint32_t serving;
};

/// All zero before each launch.
struct ProbeState {
  unsigned long long cursor;           ///< Words asked for, which may be more than the log holds.
  unsigned long long refused;          ///< The complement of the first position that did not fit.
  uint32_t stop;                       ///< Tells every thread to leave at its next pass.
  alignas(128) uint64_t bin[8];        ///< Where lanes that log nothing write.
  alignas(128) TicketLock locks[256];  ///< The first for global memory, the others for blocks' shared memory.
};

struct ProbeControl {
  ProbeState* state;
  uint64_t* log;
  uint64_t logWords;
  const Placement* placements;
  uint64_t rangeCount;
  const HostWindow* windows;
  uint64_t windowCount;
  uint8_t* buffers;
  uint8_t* arguments;
  uint32_t sharedBytes;
};

}  // namespace warpwalk::gpu
