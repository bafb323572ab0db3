#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <thread>

#include "runtime/stand_in/protocol.hpp"
#include "trace/console.hpp"
#include "trace/program_run.hpp"

namespace warpwalk::runtime {

using stand_in::Frames;

/// Thrown where the program turns out to have ended in the middle of a call.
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
  struct Ending {
    ProgramRun run;  ///< Its end and its output.
    std::optional<stand_in::Crash> crash;
  };

  /// `arguments` begin with the name that it is to see. `progress` is called from another thread.
  Child(const std::filesystem::path& program, const std::vector<std::string>& arguments, const std::string& folder,
        Console& console, std::function<RunStatus()> progress);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // These throw ProgramGone.
  stand_in::Call nextCall();
  void read(void* into, uint64_t address, uint64_t bytes);
  std::string readText(uint64_t address);
  void write(uint64_t address, const void* from, uint64_t bytes);
  /// Through the program's own streams, so that it keeps its place among what the program prints.
  void print(std::string_view text, bool isError);
  [[nodiscard]] bool map(uint64_t address, uint64_t bytes);
  void unmap(uint64_t address, uint64_t bytes);
  void give(const stand_in::Order& order) { send(&order, sizeof(order)); }

  void kill() const;
  /// Call once.
  Ending wait();

 private:
  void send(const void* from, uint64_t bytes);
  void receive(void* into, uint64_t bytes);
  /// Passes on output, input, progress and the wish to cancel, while the main thread is busy with a launch.
  void pump(const std::stop_token& stop);
  bool takeOutput(Descriptor& stream, bool isError);

  Console& console_;
  std::function<RunStatus()> progress_;
  pid_t process_ = 0;
  Descriptor calls_, crashes_, input_, output_, errors_;
  ProgramRun run_;
  std::jthread pump_;
};

}  // namespace warpwalk::runtime
