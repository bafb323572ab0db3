// Handles the program's faults. One on memory that warpwalk has protected is how warpwalk sees the host's accesses, and
// the program goes on after it. Any other is a crash.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "runtime/stand_in/stand_in.hpp"

namespace warpwalk::stand_in {
namespace {

/// With this bit of x86's flags set, the processor raises SIGTRAP after each instruction.
constexpr greg_t kTrapFlag = 0x100;
/// This bit of a page fault's error code says that the access was a write.
constexpr greg_t kWriteFault = 0x2;

/// A page that is open for one instruction, and the protection that it then gets back.
struct SteppedPage {
  void* address = nullptr;
  int protection = 0;
};

/// An instruction can touch several pages: a gather has up to 16 addresses, and each may straddle two.
thread_local std::array<SteppedPage, 32> steppedPages;
thread_local size_t steppedCount = 0;

uint64_t stackTop = 0;
/// The handlers have a stack of their own, so that they can report a stack overflow.
std::array<char, size_t{1} << 17> signalStack;

greg_t* registersOf(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

/// Tells warpwalk where the program was, and then lets the signal kill it.
void reportCrash(int signal, siginfo_t* info, void* context) {
  std::signal(signal, SIG_DFL);
  if (signal == SIGABRT) beforeAborting();

  const greg_t* registers = registersOf(context);
  const bool onMainThread = syscall(SYS_gettid) == startedProcess();
  Crash crash{.address = std::bit_cast<uint64_t>(info->si_addr),
              .stackUsed = onMainThread ? stackTop - registers[REG_RSP] : 0,
              .frames = callOf("").frames};
  std::copy_n(registers + REG_R8, crash.registers.size(), crash.registers.begin());

  if (getpid() == startedProcess() && syscall(SYS_write, kCrashDescriptor, &crash, sizeof(crash)) < 0) _exit(1);
  raise(signal);
}

/// Asks warpwalk about an access to a protected page, and lets it through. Returns false if the page is not warpwalk's.
bool letThrough(uint64_t address, greg_t* registers) {
  void* page = std::bit_cast<void*>(address / kPageBytes * kPageBytes);
  // Nobody watches a forked process.
  if (getpid() != startedProcess()) return mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) == 0;
  if (!mayCall()) return false;

  Call call = callOf(kTouchCall);
  const Toucher toucher = isProgramCode(registers[REG_RIP]) ? Toucher::Program : Toucher::Library;
  call.words = {address, 1, (registers[REG_ERR] & kWriteFault) != 0, static_cast<uint64_t>(toucher)};
  const auto reply = static_cast<TouchReply>(exchange(call).bytes);
  if (reply == TouchReply::NotWatched) return false;
  if (reply == TouchReply::Retry) return true;

  mprotect(page, kPageBytes, PROT_READ | PROT_WRITE);
  if (steppedCount < steppedPages.size()) {
    steppedPages[steppedCount++] = {page, reply == TouchReply::StepThenHide ? PROT_NONE : PROT_READ};
  }
  registers[REG_EFL] |= kTrapFlag;
  return true;
}

void handleFault(int signal, siginfo_t* info, void* context) {
  const auto address = std::bit_cast<uint64_t>(info->si_addr);
  const bool mayBeWatched = info->si_code == SEGV_ACCERR && mayBeProtected(address, 1);
  if (!mayBeWatched || !letThrough(address, registersOf(context))) reportCrash(signal, info, context);
}

/// Protects the pages again that were open for one instruction.
void handleTrap(int signal, siginfo_t* info, void* context) {
  if (steppedCount == 0) return reportCrash(signal, info, context);

  for (size_t i = 0; i < steppedCount; ++i) mprotect(steppedPages[i].address, kPageBytes, steppedPages[i].protection);
  steppedCount = 0;
  registersOf(context)[REG_EFL] &= ~kTrapFlag;
}

void install(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void installSignalHandlers() {
  stackTop = std::bit_cast<uint64_t>(__builtin_frame_address(0));
  const stack_t stack{signalStack.data(), 0, signalStack.size()};
  sigaltstack(&stack, nullptr);

  install(SIGSEGV, handleFault);
  install(SIGTRAP, handleTrap);
  for (const int signal : {SIGBUS, SIGFPE, SIGILL, SIGABRT}) install(signal, reportCrash);
}

}  // namespace warpwalk::stand_in
