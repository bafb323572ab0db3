#pragma once

#include <functional>
#include <memory>
#include <stop_token>

namespace warpwalk {

/// Work that goes on beside the window. Destroying or replacing the task asks the work to stop, and waits for it.
///
/// task.cpp gives the work a thread. A browser has none to give, so there web/client/task.cpp unwinds the work whenever
/// it would wait for a Backend, and begins it again once the answer is there. The work must therefore make the same
/// calls when it is begun again, and must let exceptions that are not a std::exception pass.
class Task {
 public:
  /// Does one piece of the work, and returns whether there is another.
  using Work = std::function<bool(const std::stop_token&)>;
  struct State;

  Task() = default;
  explicit Task(Work work);

 private:
  std::shared_ptr<State> state_;
};

}  // namespace warpwalk
