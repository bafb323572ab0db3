// This is linked into users' programs in place of the CUDA runtime, and forwards their calls to warpwalk. It depends
// only on what every g++ links, since the program may be linked by another compiler than the one that built warpwalk.
#include "runtime/stand_in/stand_in.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace warpwalk::stand_in {
namespace {

/// The value of cudaErrorInitializationError.
constexpr uint64_t kInitializationError = 3;

/// Only one host thread at a time may talk to warpwalk.
pthread_mutex_t callMutex = PTHREAD_MUTEX_INITIALIZER;
thread_local bool holdsCallMutex = false;
pid_t owner = 0;
/// The program's data goes through this buffer, so that a bad host pointer crashes the program, as it does with the
/// real runtime. A system call that was given the pointer would only fail.
std::array<char, size_t{1} << 18> chunk;
/// A loop may read a clock or sleep millions of times, so warpwalk hears only of the first time after each call.
std::atomic<bool> clockIsNews = false;
std::atomic<bool> sleepIsNews = false;

/// Repeats the system call `read` or `write` until all the bytes are transferred. Ends the program if warpwalk has
/// gone.
void transferAll(long systemCall, const char* bytes, uint64_t count) {
  while (count > 0) {
    const ssize_t done = syscall(systemCall, kCallDescriptor, bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) _exit(1);
    bytes += done;
    count -= done;
  }
}

void send(const void* from, uint64_t count) { transferAll(SYS_write, static_cast<const char*>(from), count); }
void receive(void* to, uint64_t count) { transferAll(SYS_read, static_cast<char*>(to), count); }

/// Returns a pointer to the same memory that no protection applies to.
char* unprotected(uint64_t address) {
  return std::bit_cast<char*>(isInWatchedArea(address) ? address + kAliasDistance : address);
}

bool mapAt(uint64_t address, uint64_t bytes) {
  char* place = std::bit_cast<char*>(address);
  const int sharing = isInWatchedArea(address) ? MAP_SHARED : MAP_PRIVATE;
  if (mmap(place, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != place) return false;

  // With an old size of 0, mremap maps shared pages a second time.
  char* alias = unprotected(address);
  return alias == place || mremap(place, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, alias) == alias;
}

/// Carries out a Send, a Receive or a Print.
void transferInChunks(const Command& command) {
  for (uint64_t done = 0; done < command.bytes; done += chunk.size()) {
    const uint64_t count = std::min<uint64_t>(chunk.size(), command.bytes - done);
    char* place = unprotected(command.address) + done;
    if (command.kind == Command::Kind::Send) {
      std::memcpy(chunk.data(), place, count);
      send(chunk.data(), count);
    } else if (command.kind == Command::Kind::Receive) {
      receive(chunk.data(), count);
      std::memcpy(place, chunk.data(), count);
    } else {
      receive(chunk.data(), count);
      std::fwrite(chunk.data(), 1, count, command.address == STDERR_FILENO ? stderr : stdout);
    }
  }
}

void carryOut(const Command& command) {
  char* place = unprotected(command.address);
  switch (command.kind) {
    case Command::Kind::Send:
    case Command::Kind::Receive:
    case Command::Kind::Print: transferInChunks(command); break;
    case Command::Kind::SendText: {
      const uint64_t length = std::strlen(place);
      send(&length, sizeof(length));
      send(place, length);
      break;
    }
    case Command::Kind::Move: std::memmove(place, unprotected(command.arguments[0]), command.bytes); break;
    case Command::Kind::Map: {
      const bool mapped = mapAt(command.address, command.bytes);
      send(&mapped, 1);
      break;
    }
    case Command::Kind::Unmap:
      munmap(place, command.bytes);
      if (isInWatchedArea(command.address)) munmap(std::bit_cast<char*>(command.address), command.bytes);
      break;
    case Command::Kind::Protect: protect(command.address, command.bytes, static_cast<int>(command.arguments[0])); break;
    case Command::Kind::FindBlock: {
      const HeapBlock block = heapBlockAt(command.address, command.arguments[0] != 0);
      send(&block, sizeof(block));
      break;
    }
    case Command::Kind::ListBlocks: {
      const BlockList list = uncopiedBlocksOf(command.bytes);
      send(&list, sizeof(list));
      break;
    }
    case Command::Kind::WatchBlocks: watchBlocksOf(command.bytes); break;
    case Command::Kind::SendPieces:
      for (uint64_t piece = 0; piece < command.arguments[0]; ++piece) {
        transferInChunks({Command::Kind::Send, command.address + piece * command.arguments[1], command.bytes});
      }
      break;
    case Command::Kind::Return: break;
  }
}

/// Its priority makes this run before the constructors that register the kernels.
[[gnu::constructor(101)]] void start() {
  owner = getpid();

  // The program dies with warpwalk, and programs that it executes do not inherit the connection.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int descriptor : {kCallDescriptor, kCrashDescriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);

  // A prompt must show before the program waits, and a crash must not lose what was printed.
  setvbuf(stdout, nullptr, _IONBF, 0);
  installSignalHandlers();
  keepHeapSafeInForks();

  exchange(callOf(kStartedCall));
}

/// Tells warpwalk of something that the program is about to do, if that is news.
void announce(std::atomic<bool>& isNews, const char* function) {
  if (isNews.exchange(false) && mayCall()) exchange(callOf(function));
}

}  // namespace

pid_t startedProcess() { return owner; }

bool mayCall() { return !holdsCallMutex && getpid() == owner; }

Call callOf(const char* function) {
  struct Unwinding {
    Call call;
    size_t depth = 0;
  } unwinding{{.thread = pthread_self()}};
  std::memcpy(unwinding.call.function.data(), function, strnlen(function, unwinding.call.function.size() - 1));

  const auto addFrame = [](_Unwind_Context* frame, void* data) {
    auto& [call, depth] = *static_cast<Unwinding*>(data);
    // The unwinder gives the base of the frame that it has just left.
    if (depth > 0) call.frameBases[depth - 1] = _Unwind_GetCFA(frame);

    // Frames are return addresses, which lie just after their instruction, so a faulting one is made to look the same.
    int interrupted = 0;
    const uint64_t address = _Unwind_GetIPInfo(frame, &interrupted);
    call.frames[depth++] = address + interrupted;
    return depth < call.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(addFrame, &unwinding);
  return unwinding.call;
}

Command exchange(const Call& call) {
  const int errorBefore = errno;
  pthread_mutex_lock(&callMutex);
  holdsCallMutex = true;

  send(&call, sizeof(call));
  Command command;
  do {
    receive(&command, sizeof(command));
    carryOut(command);
  } while (command.kind != Command::Kind::Return);

  holdsCallMutex = false;
  pthread_mutex_unlock(&callMutex);
  errno = errorBefore;
  return command;
}

// compile/executable.cpp generates the wrappers that call these three.

/// Forwards one call of the CUDA runtime to warpwalk, and returns its result.
extern "C" uint64_t warpwalkCall(const char* function, const uint64_t* words) {
  // As with the real runtime, a forked process cannot use its parent's device.
  if (getpid() != owner) return kInitializationError;

  Call call = callOf(function);
  std::copy_n(words, call.words.size(), call.words.begin());
  const Command reply = exchange(call);
  clockIsNews = true;
  sleepIsNews = true;

  // The mutex is free again, so the callback may itself call the runtime.
  if (const auto callback = std::bit_cast<void (*)(uint64_t, uint64_t, uint64_t)>(reply.address)) {
    callback(reply.arguments[0], reply.arguments[1], reply.arguments[2]);
    exchange(callOf(kCallbackEndedCall));
  }
  return reply.bytes;
}

extern "C" void warpwalkBeforeClock(const void* /*place*/) { announce(clockIsNews, kClockCall); }

extern "C" void warpwalkBeforeSleep(const void* /*place*/) { announce(sleepIsNews, kSleepCall); }

}  // namespace warpwalk::stand_in
