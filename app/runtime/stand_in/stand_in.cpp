// Linked into users' programs in place of the CUDA runtime. It needs only the C library, since another compiler than
// ours may link it.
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

/// What each function of the runtime comes down to. The compile step writes those functions.
extern "C" uint64_t warpwalkCall(const char* function, const uint64_t* words);

namespace {

constexpr uint64_t kInitializationError = 3;

pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
pid_t owner = 0;
uint64_t stackTop = 0;
std::array<char, size_t{1} << 18> chunk;
std::array<char, size_t{1} << 17> signalStack;

/// Without warpwalk, the program has no reason to go on.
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

/// Going through a chunk makes a bad host pointer crash the program, as it does with the real runtime.
void moveBytes(const Order& order) {
  for (uint64_t done = 0; done < order.bytes; done += chunk.size()) {
    const uint64_t count = std::min<uint64_t>(chunk.size(), order.bytes - done);
    char* place = std::bit_cast<char*>(order.address + done);
    if (order.kind == Order::Kind::Send) {
      send(std::memcpy(chunk.data(), place, count), count);
      continue;
    }
    receive(chunk.data(), count);
    if (order.kind == Order::Kind::Receive) {
      std::memcpy(place, chunk.data(), count);
    } else {
      std::fwrite(chunk.data(), 1, count, order.address == STDERR_FILENO ? stderr : stdout);
    }
  }
}

void follow(const Order& order) {
  char* place = std::bit_cast<char*>(order.address);
  if (order.kind == Order::Kind::Map) {
    const bool mapped =
        mmap(place, order.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == place;
    send(&mapped, 1);
  } else if (order.kind == Order::Kind::Unmap) {
    munmap(place, order.bytes);
  } else if (order.kind == Order::Kind::Move) {
    std::memmove(place, std::bit_cast<char*>(order.arguments[0]), order.bytes);
  } else if (order.kind == Order::Kind::SendText) {
    const uint64_t length = std::strlen(place);
    send(&length, sizeof(length));
    send(place, length);
  } else {
    moveBytes(order);
  }
}

void noteFrames(uint64_t* frames, size_t count) {
  backtrace(reinterpret_cast<void**>(frames), static_cast<int>(count));
}

void reportCrash(int signal, siginfo_t* info, void* context) {
  const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  Crash crash{std::bit_cast<uint64_t>(info->si_addr), syscall(SYS_gettid) == owner ? stackTop - registers[REG_RSP] : 0};
  std::copy_n(registers + REG_R8, crash.registers.size(), crash.registers.begin());
  // As if it were a return address, which lies after its instruction.
  crash.frames[0] = registers[REG_RIP] + 1;
  noteFrames(&crash.frames[1], crash.frames.size() - 1);
  if (getpid() == owner && write(kCrashDescriptor, &crash, sizeof(crash)) < 0) _exit(1);
  raise(signal);
}

/// Before the constructors that register the kernels.
[[gnu::constructor(101)]] void start() {
  owner = getpid();
  stackTop = std::bit_cast<uint64_t>(__builtin_frame_address(0));
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int descriptor : {kCallDescriptor, kCrashDescriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  // A prompt must show before the program waits, and a crash must not lose what was printed.
  setvbuf(stdout, nullptr, _IONBF, 0);
  // The first backtrace loads a library, which a signal handler could not.
  uint64_t frame = 0;
  noteFrames(&frame, 1);
  const stack_t stack{signalStack.data(), 0, signalStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = reportCrash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);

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

  pthread_mutex_lock(&turn);
  send(&call, sizeof(call));
  Order order;
  for (receive(&order, sizeof(order)); order.kind != Order::Kind::Return; receive(&order, sizeof(order))) follow(order);
  pthread_mutex_unlock(&turn);
  if (const auto callback = std::bit_cast<void (*)(uint64_t, uint64_t, uint64_t)>(order.address)) {
    callback(order.arguments[0], order.arguments[1], order.arguments[2]);
  }
  errno = errorBefore;
  return order.bytes;
}

}  // namespace warpwalk::stand_in
