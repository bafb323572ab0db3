// The probe: the device functions that an instrumented kernel calls at its sites. A function that takes a mask must be
// called by exactly the lanes in that mask.
#include "gpu/probe.hpp"
#include "trace/collective/mbarrier.hpp"
#include "trace/lane_links.hpp"

using namespace warpwalk;
using namespace warpwalk::gpu;

__constant__ ProbeControl probeControl;
/// Holds all of the real kernel's shared memory, both static and dynamic.
extern __shared__ __align__(16) uint8_t probeShared[];

namespace {

/// A thread that waits for a lock sleeps this long for each ticket ahead of its own, up to a limit.
constexpr uint32_t kNanosecondsPerTicket = 256;
constexpr uint32_t kLongestSleep = 500000;

__device__ uint32_t flatThread() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
/// The mask of the lanes with a lower number than this one.
__device__ uint32_t lanesBelow() { return (1U << flatThread() % 32) - 1; }
/// Whether this is the lowest lane in the mask, which acts for them all.
__device__ bool leads(uint32_t mask) { return (mask & lanesBelow()) == 0; }

/// The number of the SM that runs this thread.
__device__ uint32_t multiprocessor() {
  uint32_t number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

/// A ballot among the lanes of the mask. Lanes that read their active masks separately may have reconverged since, and
/// the hardware's ballot then counts them all, so the result is masked again.
__device__ uint32_t lanesWhere(uint32_t mask, bool holds) { return __ballot_sync(mask, holds) & mask; }

/// Appends an event with these lanes to the log, and returns its `size` words. If there is no room, it stops the launch
/// and returns null.
__device__ uint64_t* append(uint32_t mask, uint32_t site, uint32_t block, uint32_t lanes, uint32_t flagged,
                            uint32_t size) {
  ProbeState& state = *probeControl.state;
  unsigned long long position = 0;
  if (leads(mask)) {
    position = atomicAdd(&state.cursor, kHeaderWords + size);
    if (position + kHeaderWords + size <= probeControl.logWords) {
      *reinterpret_cast<LogHeader*>(probeControl.log + position) = {
          site, block, lanes, flagged, flatThread() / 32, multiprocessor()};
    } else {
      atomicMax(&state.overflowAt, ~position);
      atomicExch(&state.stop, 1);
    }
  }

  position = __shfl_sync(mask, position, __ffs(mask) - 1) + kHeaderWords;
  return position + size <= probeControl.logWords ? probeControl.log + position : nullptr;
}

/// Logs an event that is not an access, and returns this lane's `columns` words in it, zeroed. It flags the lanes for
/// which `flag` is true. If the log is full, the words are discarded.
__device__ uint64_t* reserve(uint32_t mask, uint32_t site, uint32_t block, uint32_t columns, bool flag) {
  uint64_t* const event = append(mask, site, block, mask, lanesWhere(mask, flag), __popc(mask) * columns);
  uint64_t* const words =
      event != nullptr ? event + __popc(mask & lanesBelow()) * columns : probeControl.state->discard;
  for (uint32_t column = 0; column < columns; ++column) words[column] = 0;
  return words;
}

__device__ uint64_t nanosecondsNow() {
  uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Waits until `isOver()`. Returns false if the launch is stopped first, as it is here once no thread logs any more.
template <class Test>
__device__ bool waitUntil(Test isOver) {
  constexpr uint32_t kNanosecondsPerPoll = 500;
  constexpr uint64_t kLongestSilence = 500'000'000;

  volatile ProbeState& state = *probeControl.state;
  unsigned long long cursor = state.cursor;
  uint64_t since = nanosecondsNow();
  while (!isOver()) {
    if (state.stop != 0) return false;
    __nanosleep(kNanosecondsPerPoll);
    if (nanosecondsNow() - since < kLongestSilence) continue;

    if (state.cursor == cursor) {
      state.gaveUp = 1;
      state.stop = 1;
    }
    cursor = state.cursor;
    since = nanosecondsNow();
  }
  __threadfence();
  return true;
}

}  // namespace

#define PROBE extern "C" __device__ __noinline__

/// Zeroes local and shared memory, so that memory that was never written reads as it does on the interpreter.
PROBE void probeBegin(uint8_t* local, uint32_t localBytes) {
  for (uint32_t i = 0; i < localBytes; i += 8) *reinterpret_cast<uint64_t*>(local + i) = 0;
  const uint32_t threads = blockDim.x * blockDim.y * blockDim.z;
  for (uint32_t i = flatThread(); i < probeControl.sharedBytes; i += threads) probeShared[i] = 0;
  __syncthreads();
}

/// Turns a host address of managed, pinned or registered memory into one in its array's range. Others stay as they are.
PROBE uint64_t probeResolve(uint64_t pointer) {
  return throughWindows(pointer, probeControl.windows, probeControl.windowCount);
}

/// Translates an address to where its bytes are really stored. Returns null if the access is not allowed. `kind` is an
/// AccessKind.
PROBE uint8_t* probeLocate(uint64_t address, uint32_t bytes, uint32_t kind, uint8_t* local) {
  const uint64_t range = rangeOf(address);
  const Placement placement = range < probeControl.rangeCount ? probeControl.placements[range] : Placement{};
  const Space space = spaceOf(address);
  uint8_t* storage = space == Space::Shared      ? probeShared
                     : space == Space::Local     ? local
                     : space == Space::Parameter ? probeControl.arguments
                                                 : probeControl.buffers;
  const bool allowed = isAllowed(address, bytes, static_cast<AccessKind>(kind), placement);
  return allowed ? storage + placement.offset + offsetOf(address) : nullptr;
}

/// Logs an event for all the lanes of the mask, and returns this lane's words in it.
PROBE uint64_t* probeLog(uint32_t mask, uint32_t site, uint32_t block, uint32_t columns, uint32_t flag) {
  return reserve(mask, site, block, columns, flag != 0);
}

/// Logs an access with its address, and returns the room for this lane's values, zeroed. A bad access, whose `place` is
/// null, is flagged. A good access to the thread's own memory is not logged, and its values are discarded.
PROBE uint8_t* probeLogAccess(uint32_t mask, uint32_t site, uint32_t block, uint32_t columns, uint32_t bytes,
                              uint64_t address, const uint8_t* place) {
  auto* const discard = reinterpret_cast<uint8_t*>(probeControl.state->discard);
  const bool logs = place == nullptr || !isPrivate(spaceOf(address));
  const uint32_t lanes = lanesWhere(mask, logs);
  const uint32_t flagged = lanesWhere(mask, place == nullptr);
  if (lanes == 0) return discard;

  // A lane whose neighbour is not in the mask gets no useful step, and is not linkable either.
  const uint64_t step = address - __shfl_up_sync(mask, address, 1);
  const uint32_t linkable = linkableLanes(lanes & ~flagged);
  const LaneLinks links{lanesWhere(mask, step == bytes) & linkable, lanesWhere(mask, step == 0) & linkable};
  const uint32_t unlinked = links.unlinkedOf(lanes);
  const uint32_t pitch = packedValueBytes(columns, bytes);
  uint64_t* const words =
      append(mask, site, block, lanes, flagged, packedWordCount(__popc(lanes), __popc(unlinked), pitch));
  if (words == nullptr) return discard;

  if (leads(mask)) *reinterpret_cast<LaneLinks*>(words) = links;
  if (!logs) return discard;
  if ((unlinked >> flatThread() % 32 & 1) != 0) words[1 + __popc(unlinked & lanesBelow())] = address;

  uint8_t* const values =
      reinterpret_cast<uint8_t*>(words + 1 + __popc(unlinked)) + __popc(lanes & lanesBelow()) * pitch;
  memset(values, 0, pitch);
  return values;
}

/// Logs a warp-level operation. Its inputs are stored here and not by the caller, since ptxas may move the caller's
/// store to after a wait that never ends.
PROBE uint64_t* probeLogCollective(uint32_t mask, uint32_t site, uint32_t block, uint32_t columns, uint64_t inputs) {
  uint64_t* words = reserve(mask, site, block, columns, false);
  words[0] = inputs;
  return words;
}

/// Takes the lock that is held around a synchronising access and its logging, so that the log has such accesses in the
/// order in which they took effect. The lock is fair: otherwise warps that spin on a flag could starve the one that
/// sets it.
PROBE TicketLock* probeLock(uint32_t mask, uint32_t block, uint64_t address) {
  TicketLock* locks = probeControl.state->locks;
  const bool allShared = lanesWhere(mask, spaceOf(address) == Space::Shared) == mask;
  TicketLock* lock = &locks[allShared ? 1 + block % kSharedLocks : 0];

  // All the lanes wait, and not only their leader. Idle ones could be swept along by another part of their warp.
  const int leader = __ffs(mask) - 1;
  const uint32_t ticket = __shfl_sync(mask, leads(mask) ? atomicAdd(&lock->next, 1) : 0, leader);
  const volatile uint32_t& serving = lock->serving;
  while (const uint32_t ahead = ticket - __shfl_sync(mask, serving, leader)) {
    __nanosleep(min(ahead * kNanosecondsPerTicket, kLongestSleep));
  }
  __syncwarp(mask);
  __threadfence();
  return lock;
}

PROBE void probeUnlock(uint32_t mask, TicketLock* lock) {
  __threadfence();
  __syncwarp(mask);
  if (leads(mask)) atomicAdd(&lock->serving, 1);
  __syncwarp(mask);
}

/// Lanes with the same address do their atomics one after another, so that each can read back what it made. Returns
/// this lane's turn in the low byte, and the number of turns above it.
PROBE uint32_t probeTurn(uint32_t mask, uint64_t address) {
  const uint32_t turn = __popc(__match_any_sync(mask, address) & mask & lanesBelow());
  uint32_t turns = 1;
  while (lanesWhere(mask, turn >= turns) != 0) ++turns;
  return turn | turns << 8;
}

/// Arrives at a barrier object, and returns its earlier state. Does nothing if `object` is null. The caller holds the
/// lock, and has its turn.
PROBE uint64_t probeArrive(volatile uint64_t* object, uint64_t operand) {
  if (object == nullptr) return 0;
  const uint64_t before = *object;
  *object = mbarrier::afterArrival(before, operand);
  return before;
}

/// Waits while a barrier object has this parity, unless `object` is null. Returns 0 if the thread must exit.
PROBE uint32_t probeAwaitPhase(const volatile uint64_t* object, uint64_t parity) {
  return object == nullptr || waitUntil([&] { return mbarrier::parityOf(*object) != parity; });
}

// Each of the next two functions ends by joining the warp. Without that, an H200 opened the block's barrier that
// follows while thread 0 was still waiting.

/// Has thread 0 tell the grid that its block has come to a `grid.sync()`.
PROBE void probeArriveAtGrid(uint32_t mask) {
  if (flatThread() == 0) {
    __threadfence();
    atomicAdd(&probeControl.state->gridArrivals, 1);
  }
  __syncwarp(mask);
}

/// Has thread 0 wait until every block has come as often as its own. Returns 0 if the thread must exit.
PROBE uint32_t probeAwaitGrid(uint32_t mask, uint32_t arrivals) {
  const volatile unsigned long long& all = probeControl.state->gridArrivals;
  const bool goesOn = flatThread() != 0 || waitUntil([&] { return all >= uint64_t{arrivals} * gridDim.x; });
  __syncwarp(mask);
  return goesOn;
}

/// Whether the launch has been told to stop.
PROBE uint32_t probeStopped() { return *static_cast<volatile uint32_t*>(&probeControl.state->stop); }

/// Tells every thread to exit at its next loop pass.
PROBE void probeStop() { atomicExch(&probeControl.state->stop, 1); }
