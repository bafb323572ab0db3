#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace warpwalk {

/// What is typed for a program, as far as it has not been passed on.
struct ProgramInput {
  std::string text;
  bool ended = false;
};

/// How far a whole program has come.
struct RunStatus {
  enum class Phase : uint8_t { Compiling, HostCode, Kernel };

  Phase phase = Phase::Compiling;
  uint64_t launchesDone = 0;

  // About the launch that is running, in Phase::Kernel.
  std::string kernel;
  uint64_t threads = 0;
  uint64_t threadsEnded = 0;

  /// Such as "Running sum: 512 of 4,096 threads done".
  [[nodiscard]] std::string text() const;
};

/// How a person follows and steers a whole program while it runs. Any thread may use it.
class Console {
 public:
  /// These two are called from another thread, never at the same time.
  std::function<void(std::string_view text, bool isError)> onOutput = [](std::string_view, bool) {};
  /// Called several times a second.
  std::function<void(const RunStatus&)> onProgress = [](const RunStatus&) {};
  /// The program reads warpwalk's own standard input, and not what is added here.
  bool sharesInput = false;
  /// Ends the run, which keeps what it has recorded.
  std::atomic<bool> cancelled = false;

  void addInput(const ProgramInput& more) {
    const std::scoped_lock lock(mutex_);
    input_ = {input_.text + more.text, input_.ended || more.ended};
  }
  ProgramInput takeInput() {
    const std::scoped_lock lock(mutex_);
    return {std::exchange(input_.text, {}), input_.ended};
  }

 private:
  std::mutex mutex_;
  ProgramInput input_;
};

/// What a run must keep, whatever else fits its budget.
struct Focus {
  static constexpr uint32_t kNothing = UINT32_MAX - 1;
  static constexpr uint32_t kLast = UINT32_MAX;

  uint32_t launch = kNothing;
  uint32_t repeat = 0;  ///< Of a launch that a program repeats.
  std::string block;    ///< Such as "3" or "3,1".

  bool operator==(const Focus&) const = default;
};

}  // namespace warpwalk
