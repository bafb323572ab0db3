#pragma once

#include <array>
#include <cstdint>

// How a user's program talks to the warpwalk that started it. The program sends a Call, and then follows Orders until
// one returns. It keeps nothing of CUDA's state itself, so a crash loses none of the recording.
namespace warpwalk::stand_in {

inline constexpr int kCallDescriptor = 200;
/// A crash may come in the middle of a call, so its report has a pipe of its own.
inline constexpr int kCrashDescriptor = 201;

/// The runtime's arguments are integers, pointers and structs of them, which x86-64 passes in six registers and then
/// on the stack. This many words cover the longest list.
inline constexpr size_t kArgumentWords = 14;
inline constexpr size_t kRegisterWords = 6;

/// The first call of every program, which shows that it could be loaded.
inline constexpr const char* kStartedCall = "warpwalkStarted";

/// Return addresses, innermost first, and then zeros.
using Frames = std::array<uint64_t, 40>;

struct Call {
  std::array<char, 80> function{};
  std::array<uint64_t, kArgumentWords> words{};
  Frames frames{};
  uint64_t thread = 0;
};

struct Crash {
  uint64_t address = 0;  ///< As the kernel reports it: 0 for a device pointer, which the processor cannot even look up.
  uint64_t stackUsed = 0;  ///< By the main thread, if that is the one that crashed.
  std::array<uint64_t, 15> registers{};
  Frames frames{};
};

struct Order {
  enum class Kind : uint8_t {
    Send,      ///< `bytes` from `address`.
    SendText,  ///< The length of the string at `address`, and then the string.
    Receive,   ///< `bytes` follow, for `address`.
    Move,      ///< `bytes` from `arguments[0]` to `address`.
    Print,     ///< `bytes` follow, for standard output, or with an `address` of 2, standard error.
    Map,       ///< Answers with one byte: whether it worked.
    Unmap,
    Return,  ///< The call's result is `bytes`. An `address` is a function to call first, with `arguments`.
  };

  Kind kind = Kind::Return;
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::array<uint64_t, 3> arguments{};
};

}  // namespace warpwalk::stand_in
