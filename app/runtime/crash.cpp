#include "runtime/crash.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

namespace warpwalk::runtime {
namespace {

/// The arguments and the environment take some of the stack.
constexpr uint64_t kStackAboveMain = 256 << 10;

}  // namespace

Finding explainCrash(const Child::Ending& ending, CallPlaces& places, Allocations& memory) {
  const int signal = ending.run.exitCode - 128;
  const stand_in::Crash crash = ending.crash.value_or(stand_in::Crash{});
  const HostPlace place = places.of(crash.frames);
  if (signal == SIGABRT && ending.run.standardError.ends_with("' failed.\n")) {
    return findingAt(place, FindingKind::Assertion, "an assertion in the host code failed.",
                     "The program's output names it.");
  }
  if (!ending.crash || (signal != SIGSEGV && signal != SIGBUS)) {
    return findingAt(place, FindingKind::Crash, fmt::format("the host code crashed ({}).", strsignal(signal)),
                     signal == SIGFPE    ? "An integer was divided by zero."
                     : signal == SIGABRT ? "The program's output may say why. A write past the end of a host array "
                                           "often shows only later, in malloc or free."
                     : signal == SIGKILL ? "The system may have run out of memory."
                                         : "");
  }

  for (const uint64_t word : crash.registers) {
    const Allocation* allocation = crash.address != 0 || isHostAddress(word) ? nullptr : memory.near(word);
    if (allocation == nullptr) continue;
    Finding finding =
        findingAt(place, FindingKind::InvalidPointer,
                  fmt::format("the host code uses {}, which is device memory, and crashes.", allocation->description()),
                  "Only kernels can use a pointer from cudaMalloc. Copy the data with cudaMemcpy, or allocate it with "
                  "cudaMallocManaged.");
    if (allocation->place.file == place.file) finding.lines.push_back(allocation->place.line);
    return finding;
  }
  if (const Allocation* allocation = memory.near(crash.address); allocation != nullptr && allocation->array.freed) {
    return findingAt(place, FindingKind::InvalidPointer,
                     fmt::format("the host code uses {} after it was freed, and crashes.", allocation->description()),
                     "Free a buffer only after its last use.");
  }
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (isHostAddress(crash.stackUsed) && crash.stackUsed + kStackAboveMain > stack.rlim_cur) {
    return findingAt(place, FindingKind::Crash, "the host code runs out of stack, and crashes.",
                     "A large array does not fit among a function's variables: use malloc or std::vector. Or a "
                     "recursion has no end.");
  }
  return findingAt(
      place, FindingKind::InvalidPointer, "the host code uses an address where there is no memory, and crashes.",
      "The pointer is null or was never set, or an index or a copy goes far past the end of a host array.");
}

}  // namespace warpwalk::runtime
