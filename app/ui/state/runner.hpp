#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"
#include "replay/replay.hpp"
#include "ui/state/live_run.hpp"

namespace warpwalk::ui {

/// Runs requests in the background, so that the window never waits. Only the latest request matters.
class Runner {
 public:
  struct Outcome {
    protocol::Request request;
    lesson::LaunchFile launchFile;               ///< With every guess filled in.
    std::shared_ptr<const Recording> recording;  ///< Null if it could not run.
    std::unique_ptr<replay::Replay> replay;      ///< Null too for a program that launched nothing.
    std::string error;
    std::vector<std::string> headerPaths;  ///< At which a change would give another outcome.
  };

  /// `wake` is called from another thread when an outcome is ready.
  Runner(std::function<void()> wake, LiveRun& live);

  /// `console` is for a whole program, and otherwise null.
  void submit(protocol::Request request, uint32_t launch, std::shared_ptr<Console> console);
  /// While a slider is dragged, this may be the outcome of an earlier request.
  std::optional<Outcome> take();
  /// Whether there is still a request whose outcome has not been taken.
  [[nodiscard]] bool busy() const;

 private:
  void serve(const std::stop_token& stop);

  std::function<void()> wake_;
  LiveRun& live_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<std::tuple<protocol::Request, uint32_t, std::shared_ptr<Console>>> waiting_;
  std::optional<Outcome> outcome_;
  bool running_ = false;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
