#pragma once

#include <sys/types.h>

#include "runtime/stand_in/protocol.hpp"

// What the parts of the stand-in runtime offer each other.
namespace warpwalk::stand_in {

// stand_in.cpp talks to warpwalk.

/// The process that warpwalk started, as opposed to any that it forks. This is also its main thread's id.
pid_t startedProcess();
/// Whether this thread can make a call: it is in the started process, and not in the middle of another call.
bool mayCall();
/// Returns a call with its function, its thread and its backtrace filled in.
Call callOf(const char* function);
/// Sends a call, and carries out warpwalk's commands. Returns the last one, which is the Return.
Command exchange(const Call& call);

// signals.cpp reports crashes, and accesses to protected memory.

void installSignalHandlers();

// system_calls.cpp keeps protected memory usable for input and output.

/// Carries out a Command::Kind::Protect.
void protect(uint64_t address, uint64_t bytes, int protection);
/// Whether `protect` may have been applied to any of these bytes.
bool mayBeProtected(uint64_t address, uint64_t bytes);

// heap_blocks.cpp remembers the size of each block from malloc.

/// If `isCopied` is set, the block is from then on one that was copied.
HeapBlock heapBlockAt(uint64_t address, bool isCopied);
BlockList uncopiedBlocksOf(uint64_t bytes);
/// Makes sure that a forked process does not inherit the list of blocks while another thread is changing it.
void keepHeapSafeInForks();

// checkpoints.cpp tells warpwalk when the program may have checked its results.

/// Carries out a Command::Kind::WatchBlocks.
void watchBlocksOf(uint64_t bytes);
/// Whether warpwalk still wants to hear of blocks that are freed.
bool watchesBlocks();
/// Must be called before a block that was never copied is freed.
void beforeFreeing(uint64_t bytes);
void beforeAborting();

}  // namespace warpwalk::stand_in
