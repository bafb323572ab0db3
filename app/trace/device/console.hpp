#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpwalk {

/// Standard input for a running program that has not been passed on to it yet.
struct ProgramInput {
  std::string text;
  bool ended = false;  ///< The end of the input follows the text.
};

/// An error or a warning of a run that goes on. Its counts may still grow, and a finding of its cause may replace it.
struct EarlyFinding {
  std::string kind;  ///< Such as "race".
  uint32_t line = 0;
  bool isError = false;
  std::string message;
};

/// How far a run has come.
struct RunStatus {
  enum class Phase : uint8_t { Compiling, HostCode, Kernel };

  Phase phase = Phase::Compiling;
  uint64_t launchesDone = 0;

  // These four describe the running launch, and are valid only in Phase::Kernel.
  std::string kernel;
  uint64_t threads = 0;
  uint64_t threadsEnded = 0;
  std::optional<double> secondsLeft;  ///< A forecast from its recent speed.

  std::vector<EarlyFinding> findings;  ///< Of the whole run so far.

  /// Describes the status, as in "Running sum: 512 of 4,096 threads done, about 20 s left".
  [[nodiscard]] std::string text() const;
};

/// Lets a user interface follow a run, and steer a whole program. Any thread may use it.
class Console {
 public:
  /// Receives the program's output. It is called from another thread, but never at the same time as `onProgress`.
  std::function<void(std::string_view text, bool isError)> onOutput = [](std::string_view, bool) {};
  /// Receives the status several times a second. It is called from another thread too.
  std::function<void(const RunStatus&)> onProgress = [](const RunStatus&) {};
  /// If set, a slow run calls it once with its first launch so far, as protocol/preview.hpp encodes that. It may be
  /// called at the same time as the other two.
  std::function<void(std::string preview)> onPreview;
  /// Whether the run may be that of a whole program, which is native code.
  bool allowsHostCode = true;
  /// If set, the program reads warpwalk's own standard input, and not the text from `addInput`.
  bool sharesInput = false;
  /// Set this to end the run. The run keeps what it has recorded so far.
  std::atomic<bool> cancelled = false;

  /// Queues text for the program's standard input.
  void addInput(const ProgramInput& more) {
    const std::scoped_lock lock(mutex_);
    input_ = {input_.text + more.text, input_.ended || more.ended};
  }
  /// Returns the queued input, and empties the queue.
  ProgramInput takeInput() {
    const std::scoped_lock lock(mutex_);
    return {std::exchange(input_.text, {}), input_.ended};
  }

 private:
  std::mutex mutex_;
  ProgramInput input_;
};

/// The launch and the block whose events a run must keep, even if it has to drop others to stay within its budget.
struct Focus {
  static constexpr uint32_t kNothing = UINT32_MAX - 1;  ///< As `launch`: no launch is preferred.
  static constexpr uint32_t kLast = UINT32_MAX;         ///< As `launch`: the program's last launch.
  static constexpr char kBetweenBlocks = ';';           ///< In `block`: further blocks to keep follow the first.

  uint32_t launch = kNothing;  ///< An index into Recording::launches, or one of the two constants.
  uint32_t repeat = 0;         ///< Which repeat to keep if the program repeats that launch, or kLast.
  std::string block;           ///< The block's coordinates, such as "3" or "3,1".

  bool operator==(const Focus&) const = default;
};

}  // namespace warpwalk
