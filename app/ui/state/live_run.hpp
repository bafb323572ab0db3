#pragma once

#include <memory>

#include "trace/device/console.hpp"

namespace warpwalk::ui {

/// The window's side of a whole program while it runs: what it has printed, how far it is, and its input. The window's
/// thread and the runner's both use it.
class LiveRun {
 public:
  /// Whether programs also read the standard input that the window was started with.
  explicit LiveRun(bool readsStandardInput) : readsStandardInput_(readsStandardInput) {}

  /// Input from a file or a pipe is the same for every run. With `again`, so is what was typed for the latest.
  std::shared_ptr<Console> begin(bool again);
  /// Passes on what has arrived on standard input. Call it often while a program runs.
  void pollStandardInput();

  void type(const ProgramInput& input);
  void cancel();
  [[nodiscard]] std::string progress() const;
  /// All the input that the latest run was given.
  [[nodiscard]] std::string given() const;
  /// The end of what it has printed.
  [[nodiscard]] std::string output() const;

 private:
  void add(const ProgramInput& input, bool typed);

  mutable std::mutex mutex_;
  bool readsStandardInput_;
  std::shared_ptr<Console> console_;
  ProgramInput piped_;
  ProgramInput given_;  ///< All that the latest run was given.
  RunStatus status_;
  std::string output_;
};

}  // namespace warpwalk::ui
