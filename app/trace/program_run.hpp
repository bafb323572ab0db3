#pragma once

#include <string>
#include <vector>

#include "trace/array.hpp"
#include "trace/memory.hpp"

// What a recording of a whole program has besides its launches. Recordings store the enumerations' numbers.
namespace warpwalk {

/// A line of host code.
struct HostPlace {
  std::string file;
  uint32_t line = 0;  ///< 0 when unknown.

  [[nodiscard]] std::string text() const;
  bool operator==(const HostPlace&) const = default;
};

/// A call of the runtime that the program's list shows. Its repeats from the same place are folded into it.
struct HostCall {
  enum class Kind : uint8_t { Allocate, Free, Copy, Set, Launch, Failed };

  Kind kind = Kind::Failed;
  std::string function;  ///< Such as "cudaMemcpy".
  HostPlace place;
  std::string text;   ///< What it did, such as "4,000 bytes from the host to x".
  std::string error;  ///< What it returned, unless that is cudaSuccess.
  uint64_t bytes = 0;
  uint64_t repeats = 1;
  uint32_t launch = kNone;
};

/// Such as "copy".
std::string_view nameOf(HostCall::Kind kind);

/// A launch as a program made it. Host code may change memory between launches, and each kernel has its own names and
/// types for it, so each launch has its own buffers.
struct HostedLaunch {
  HostPlace place;
  std::string text;  ///< "sum<<<2, 4>>>(in, out, 20)"
  uint64_t repeats = 1;
  uint64_t shownRepeat = 0;  ///< The one that the record is of.
  /// If not, it was checked but has no events, memory or code.
  bool kept = false;
  std::vector<Array> buffers;    ///< Those that it cannot reach are hidden and empty.
  std::vector<uint32_t> before;  ///< For each buffer, an index into ProgramRun::snapshots.
  std::vector<uint32_t> after;
};

struct ProgramRun {
  enum class End : uint8_t {
    Exited,
    Crashed,
    Stopped,  ///< By warpwalk, since a kernel would never have ended.
    Cancelled,
  };

  End end = End::Exited;
  int exitCode = 0;  ///< After a signal, 128 plus its number, as in a shell.
  std::string standardOutput;
  std::string standardError;
  std::string transcript;  ///< Both, in the order in which they came.
  std::vector<HostCall> calls;
  uint64_t unlistedCalls = 0;       ///< Those that came after the list was full.
  std::vector<Contents> snapshots;  ///< The buffers' contents, which launches share where they did not change.
};

/// "The program ended with exit code 0", or how else it ended.
std::string endText(const ProgramRun& run);

}  // namespace warpwalk
