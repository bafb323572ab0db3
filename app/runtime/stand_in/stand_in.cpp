// This is linked into users' programs in place of the CUDA runtime, and forwards their calls to warpwalk. It depends
// only on the C library, since the program may be linked by another compiler than the one that built warpwalk.
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "runtime/stand_in/protocol.hpp"

namespace warpwalk::stand_in {

/// Forwards one call to warpwalk, and returns its result. compile/executable.cpp generates a wrapper around this for
/// each function of the runtime that the program uses.
extern "C" uint64_t warpwalkCall(const char* function, const uint64_t* words);

namespace {

/// The value of cudaErrorInitializationError.
constexpr uint64_t kInitializationError = 3;

/// Only one host thread at a time may talk to warpwalk.
pthread_mutex_t callMutex = PTHREAD_MUTEX_INITIALIZER;
/// The process that warpwalk started, as opposed to any that it forks. This is also its main thread's id.
pid_t owner = 0;
uint64_t stackTop = 0;
/// The program's data goes through this buffer, so that a bad host pointer crashes the program, as it does with the
/// real runtime. A system call that was given the pointer would only fail.
std::array<char, size_t{1} << 18> chunk;
/// The crash handler has a stack of its own, so that it can report a stack overflow.
std::array<char, size_t{1} << 17> signalStack;

/// Repeats `read` or `write` until all the bytes are transferred. Ends the program if warpwalk has gone.
template <class Transfer, class Byte>
void transferAll(Transfer transfer, Byte* bytes, uint64_t count) {
  while (count > 0) {
    const ssize_t done = transfer(kCallDescriptor, bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) _exit(1);
    bytes += done;
    count -= done;
  }
}

void send(const void* from, uint64_t count) { transferAll(write, static_cast<const char*>(from), count); }
void receive(void* to, uint64_t count) { transferAll(read, static_cast<char*>(to), count); }

/// Carries out a Send, a Receive or a Print.
void transferInChunks(const Command& command) {
  for (uint64_t done = 0; done < command.bytes; done += chunk.size()) {
    const uint64_t count = std::min<uint64_t>(chunk.size(), command.bytes - done);
    char* place = std::bit_cast<char*>(command.address + done);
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
  char* place = std::bit_cast<char*>(command.address);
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
    case Command::Kind::Move: std::memmove(place, std::bit_cast<char*>(command.arguments[0]), command.bytes); break;
    case Command::Kind::Map: {
      constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
      const bool mapped = mmap(place, command.bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0) == place;
      send(&mapped, 1);
      break;
    }
    case Command::Kind::Unmap: munmap(place, command.bytes); break;
    case Command::Kind::Return: break;
  }
}

/// Sends a call, and carries out warpwalk's commands. Returns the last one, which is the Return.
Command exchange(const Call& call) {
  pthread_mutex_lock(&callMutex);
  send(&call, sizeof(call));
  Command command;
  do {
    receive(&command, sizeof(command));
    carryOut(command);
  } while (command.kind != Command::Kind::Return);
  pthread_mutex_unlock(&callMutex);
  return command;
}

void noteFrames(uint64_t* frames, size_t count) {
  backtrace(reinterpret_cast<void**>(frames), static_cast<int>(count));
}

/// Handles a fatal signal: tells warpwalk where the program was, and then lets the signal kill it.
void reportCrash(int signal, siginfo_t* info, void* context) {
  const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const bool onMainThread = syscall(SYS_gettid) == owner;
  Crash crash{.address = std::bit_cast<uint64_t>(info->si_addr),
              .stackUsed = onMainThread ? stackTop - registers[REG_RSP] : 0};
  std::copy_n(registers + REG_R8, crash.registers.size(), crash.registers.begin());

  // Frames are return addresses, which lie just after their instruction, so the faulting one is made to look the same.
  crash.frames[0] = registers[REG_RIP] + 1;
  noteFrames(&crash.frames[1], crash.frames.size() - 1);

  if (getpid() == owner && write(kCrashDescriptor, &crash, sizeof(crash)) < 0) _exit(1);
  raise(signal);
}

void installCrashHandler() {
  // The first backtrace loads a library, which is not safe in a signal handler.
  uint64_t frame = 0;
  noteFrames(&frame, 1);

  const stack_t stack{signalStack.data(), 0, signalStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = reportCrash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

/// Its priority makes this run before the constructors that register the kernels.
[[gnu::constructor(101)]] void start() {
  owner = getpid();
  stackTop = std::bit_cast<uint64_t>(__builtin_frame_address(0));

  // The program dies with warpwalk, and programs that it executes do not inherit the connection.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int descriptor : {kCallDescriptor, kCrashDescriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);

  // A prompt must show before the program waits, and a crash must not lose what was printed.
  setvbuf(stdout, nullptr, _IONBF, 0);
  installCrashHandler();

  const std::array<uint64_t, kArgumentWords> noArguments{};
  warpwalkCall(kStartedCall, noArguments.data());
}

}  // namespace

extern "C" uint64_t warpwalkCall(const char* function, const uint64_t* words) {
  // As with the real runtime, a forked process cannot use its parent's device.
  if (getpid() != owner) return kInitializationError;

  const int errorBefore = errno;
  Call call{.thread = pthread_self()};
  std::memcpy(call.function.data(), function, strnlen(function, call.function.size() - 1));
  std::copy_n(words, call.words.size(), call.words.begin());
  noteFrames(call.frames.data(), call.frames.size());

  const Command reply = exchange(call);

  // The mutex is free again, so the callback may itself call the runtime.
  if (const auto callback = std::bit_cast<void (*)(uint64_t, uint64_t, uint64_t)>(reply.address)) {
    callback(reply.arguments[0], reply.arguments[1], reply.arguments[2]);
  }
  errno = errorBefore;
  return reply.bytes;
}

}  // namespace warpwalk::stand_in
