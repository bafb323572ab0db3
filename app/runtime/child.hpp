#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <thread>

#include "runtime/stand_in/protocol.hpp"
#include "trace/device/console.hpp"
#include "trace/program_run.hpp"

namespace warpwalk::runtime {

using stand_in::Frames;

/// As in a shell, a program that a signal killed has this exit code plus the signal's number.
inline constexpr int kSignalExitBase = 128;

enum class OutputStream : uint8_t { Output, Error };

/// Thrown when the program turns out to have ended while warpwalk was talking to it.
class ProgramGone : public std::exception {};

/// A file descriptor that closes with this object.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The user's program as a process: its calls, its memory, and its standard streams.
class Child {
 public:
  /// How the process ended.
  struct Ending {
    ProgramRun run;  ///< Only the kind of end, the exit code and the output are filled in.
    std::optional<stand_in::Crash> crash;
    std::optional<std::string> startFailure;  ///< Why the system would not execute the program.
  };

  /// Starts the program in `folder`, or in the current folder if that is empty. `arguments` is its whole argv, with its
  /// name first. `progress` is called from another thread.
  Child(const std::filesystem::path& program, const std::vector<std::string>& arguments, const std::string& folder,
        Console& console, std::function<RunStatus()> progress);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // The functions of this group throw ProgramGone if the program has ended.

  /// Waits until the program calls a function of the runtime.
  stand_in::Call nextCall();
  void read(void* into, uint64_t address, uint64_t bytes);
  /// Reads a null-terminated string.
  std::string readText(uint64_t address);
  void write(uint64_t address, const void* from, uint64_t bytes);
  /// Copies bytes within the program's memory, as memmove does.
  void move(uint64_t to, uint64_t from, uint64_t bytes);
  /// Prints through the program's own stream, so that the text keeps its place among what the host code prints.
  void print(std::string_view text, OutputStream stream);
  /// Maps zeroed memory at exactly this address. Returns false if that failed.
  [[nodiscard]] bool map(uint64_t address, uint64_t bytes);
  void unmap(uint64_t address, uint64_t bytes);
  /// `protection` is as for mprotect, and the bytes are whole pages.
  void protect(uint64_t address, uint64_t bytes, int protection);
  /// Whether a block is asked about because the program has given it to the runtime, which it then remembers.
  enum class BlockUse : uint8_t { Copy, Look };
  /// Finds the block from malloc or new that holds this address.
  stand_in::HeapBlock heapBlockAt(uint64_t address, BlockUse use = BlockUse::Copy);
  /// Lists some blocks of this size that the program has never given to the runtime.
  stand_in::BlockList uncopiedBlocksOf(uint64_t bytes);
  /// Makes the program tell when it frees such a block, prints or aborts.
  void watchBlocksOf(uint64_t bytes) { sendCommand({stand_in::Command::Kind::WatchBlocks, 0, bytes}); }
  /// Reads `count` pieces that are `stride` apart, and returns them end to end.
  Bytes readPieces(uint64_t address, uint64_t pieceBytes, uint64_t count, uint64_t stride);
  void sendCommand(const stand_in::Command& command) { send(&command, sizeof(command)); }

  void kill() const;
  /// Waits for the process to end. It may be called only once.
  Ending wait();

 private:
  void send(const void* from, uint64_t bytes);
  void receive(void* into, uint64_t bytes);

  /// Relays output, input, progress and cancellation. It runs on a thread of its own, since the main thread may be busy
  /// with a launch.
  void pump(const std::stop_token& stop);
  /// Passes on what the program has written to one of its streams. Returns false if there was nothing.
  bool relayOutput(OutputStream stream);
  /// Passes the console's input to the program. `unsent` holds what the pipe has not taken yet.
  void relayInput(std::string& unsent);

  Console& console_;
  std::function<RunStatus()> progress_;
  pid_t process_ = 0;
  Descriptor calls_;
  Descriptor crashes_;
  Descriptor startErrors_;  ///< Carries errno if the forked process cannot execute the program.
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  ProgramRun run_;
  std::jthread pump_;
};

}  // namespace warpwalk::runtime
