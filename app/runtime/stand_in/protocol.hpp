#pragma once

#include <array>
#include <cstdint>

// The protocol between a user's program and the warpwalk process that started it. The program sends a Call, and then
// carries out Commands until one tells it to return. It holds none of CUDA's state itself, so a crash loses nothing of
// the recording.
namespace warpwalk::stand_in {

/// The program's file descriptor for the socket that carries calls and commands.
inline constexpr int kCallDescriptor = 200;
/// A crash may come in the middle of a call, so its report has a pipe of its own.
inline constexpr int kCrashDescriptor = 201;

/// Most arguments are integers, pointers and structs of them, which x86-64 passes in registers and then on the
/// stack. This many words cover the longest list.
inline constexpr size_t kArgumentWords = 23;
/// The first this many of those words come from registers.
inline constexpr size_t kRegisterWords = 6;
/// After them come this many words from the registers for floating-point arguments.
inline constexpr size_t kFloatingWords = 2;

/// The first call of every program, which shows that it could be loaded.
inline constexpr const char* kStartedCall = "warpwalkStarted";

/// The program touched memory that is protected, or is about to give such memory to the system. The call's words are
/// the address, the number of bytes, whether it writes, and the Toucher. Its result is a TouchReply.
inline constexpr const char* kTouchCall = "warpwalkTouch";
/// The function that a Command::Kind::Return asked for has returned.
inline constexpr const char* kCallbackEndedCall = "warpwalkCallbackEnded";
/// The program reads a clock, for the first time since its latest call.
inline constexpr const char* kClockCall = "warpwalkClock";
/// The program sleeps, for the first time since its latest call.
inline constexpr const char* kSleepCall = "warpwalkSleep";
// After a Command::Kind::WatchBlocks, these three come at the moments when the program may have checked its results.
/// The program prints, from a place that it has not printed from since that command.
inline constexpr const char* kPrintCall = "warpwalkPrint";
/// The program is about to free a block of a watched size. The call's first word is that size.
inline constexpr const char* kFreeCall = "warpwalkFree";
/// The program aborts, as it does when an assertion fails.
inline constexpr const char* kAbortCall = "warpwalkAbort";

enum class Toucher : uint8_t {
  Program,     ///< An instruction of the program's own. Only its first byte is known.
  Library,     ///< An instruction of a shared library, as in memcpy. Only its first byte is known.
  SystemCall,  ///< A call such as fread, whose whole range is known.
};

enum class TouchReply : uint8_t {
  NotWatched,  ///< warpwalk did not protect that address, so the program has crashed.
  Retry,       ///< The page allows the access now.
  // Let one instruction through, and then give the page this protection again.
  StepThenHide,
  StepThenReadOnly,
};

/// Managed and pinned memory whose accesses warpwalk watches lies between these addresses. It is mapped a second time,
/// `kAliasDistance` higher. That alias is never protected, and all transfers use it.
inline constexpr uint64_t kWatchedArea = uint64_t{32} << 40;
inline constexpr uint64_t kWatchedAreaEnd = uint64_t{48} << 40;
inline constexpr uint64_t kAliasDistance = uint64_t{32} << 40;
inline constexpr uint64_t kPageBytes = 4096;

constexpr bool isInWatchedArea(uint64_t address) { return address >= kWatchedArea && address < kWatchedAreaEnd; }

/// The program's own code lies below 4 GiB, and that of its shared libraries above.
constexpr bool isProgramCode(uint64_t address) { return address != 0 && address <= UINT32_MAX; }

/// A block from malloc or new. It has 0 bytes if no block was found.
struct HeapBlock {
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool ownsPages = false;  ///< Nothing else is in its pages, so they can be protected.
  bool copied = false;     ///< It has been given to the runtime, as one side of a copy.
};

/// The addresses of some blocks, padded with zeros.
using BlockList = std::array<uint64_t, 16>;

/// A backtrace: return addresses with the innermost first, padded with zeros.
using Frames = std::array<uint64_t, 40>;

/// The program's call of a function of the CUDA runtime.
struct Call {
  std::array<char, 80> function{};  ///< The function's name, null-terminated.
  std::array<uint64_t, kArgumentWords + kFloatingWords> words{};
  Frames frames{};
  Frames frameBases{};  ///< The canonical frame address of each of the frames, from which its variables are placed.
  uint64_t thread = 0;  ///< Identifies the host thread that made the call.
};

/// What the program reports from its handler for a fatal signal.
struct Crash {
  /// The faulting address, as Linux reports it. It is 0 for a device pointer, which is not a canonical x86-64 address.
  uint64_t address = 0;
  uint64_t stackUsed = 0;                ///< The main thread's stack depth in bytes, or 0 if another thread crashed.
  std::array<uint64_t, 15> registers{};  ///< The general registers, except the stack pointer.
  Frames frames{};
};

/// What warpwalk tells the program to do while it answers a call.
struct Command {
  enum class Kind : uint8_t {
    Send,         ///< Send `bytes` bytes from `address`.
    SendText,     ///< Send the length of the string at `address`, and then the string.
    Receive,      ///< Store the `bytes` bytes that follow at `address`.
    Move,         ///< Copy `bytes` bytes from `arguments[0]` to `address`.
    Print,        ///< Print the `bytes` bytes that follow. `address` is 1 for standard output, or 2 for standard error.
    Map,          ///< Map `bytes` bytes at `address`, and send one byte that says whether that worked.
    Unmap,        ///< Unmap `bytes` bytes at `address`.
    Protect,      ///< Give `bytes` bytes at `address` the protection `arguments[0]`, as mprotect does.
    FindBlock,    ///< Send the HeapBlock that holds `address`. If `arguments[0]` is set, it counts as copied.
    ListBlocks,   ///< Send a BlockList of the blocks of `bytes` bytes that were never copied.
    WatchBlocks,  ///< From now on, tell of the freeing of such blocks.
    SendPieces,   ///< Send `arguments[0]` pieces of `bytes` bytes, `arguments[1]` apart, from `address` on.
    Return,       ///< Return `bytes` from the call. Unless `address` is 0, first call that function with `arguments`.
  };

  Kind kind = Kind::Return;
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::array<uint64_t, 3> arguments{};
};

}  // namespace warpwalk::stand_in
