#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/request.hpp"
#include "lesson/launch_file.hpp"
#include "replay/replay.hpp"

namespace warpwalk::ui {

/// Runs requests in the background, so that the window never waits. Only the latest request matters.
class Runner {
 public:
  struct Outcome {
    engine::Request request;
    lesson::LaunchFile launchFile;           ///< With every guess filled in.
    std::unique_ptr<replay::Replay> replay;  ///< Null if it could not run.
    std::string error;
  };

  /// `wake` is called from another thread when an outcome is ready.
  explicit Runner(std::function<void()> wake);

  void submit(engine::Request request, uint32_t launch);
  /// While a slider is dragged, this may be the outcome of an earlier request.
  std::optional<Outcome> take();
  /// Whether there is still a request whose outcome has not been taken.
  [[nodiscard]] bool busy() const;

 private:
  void serve(const std::stop_token& stop);

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<std::pair<engine::Request, uint32_t>> waiting_;
  std::optional<Outcome> outcome_;
  bool running_ = false;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
