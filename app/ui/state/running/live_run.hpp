#pragma once

#include <memory>

#include "trace/device/console.hpp"

namespace warpwalk::ui {

/// The window's side of a run that goes on: how far it is, and a whole program's output and input. The window's
/// thread and the runner's both use it.
class LiveRun {
 public:
  /// Whether programs also read the standard input that the window was started with.
  explicit LiveRun(bool readsStandardInput) : readsStandardInput_(readsStandardInput) {}

  /// Returns the console for a new run. Every run gets the input that has come from a file or a pipe. With `again`, it
  /// also gets what was typed for the latest run.
  std::shared_ptr<Console> begin(bool again);
  /// Returns the console for a new run of kernels, which only reports its progress.
  std::shared_ptr<Console> beginKernels();
  /// Passes on what has arrived on standard input. Call it often while a program runs.
  void pollStandardInput();

  /// Gives the program what the user typed in the window, and echoes it in the output.
  void type(const ProgramInput& input);
  void cancel();
  /// Returns a few words on how far the run has come.
  [[nodiscard]] std::string progress() const;
  [[nodiscard]] RunStatus status() const;
  /// All the input that the latest run was given.
  [[nodiscard]] std::string given() const;
  /// Returns the end of what the program has printed.
  [[nodiscard]] std::string output() const;

 private:
  enum class InputSource : uint8_t { Typed, Piped };

  /// Replaces the console by one that reports to this object. The mutex must be held.
  void renewConsole();
  /// Passes input on to the program, and keeps it for later runs. The mutex must be held.
  void add(const ProgramInput& input, InputSource source);

  mutable std::mutex mutex_;
  bool readsStandardInput_;
  std::shared_ptr<Console> console_;
  ProgramInput piped_;  ///< All the input that has come from a file or a pipe.
  ProgramInput given_;  ///< All the input that the latest run was given.
  RunStatus status_;
  std::string output_;
};

}  // namespace warpwalk::ui
