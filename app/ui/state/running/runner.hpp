#pragma once

#include <atomic>
#include <chrono>

#include "protocol/backend.hpp"
#include "replay/replay.hpp"
#include "ui/state/running/job_queue.hpp"
#include "ui/state/running/live_run.hpp"

namespace warpwalk::ui {

/// Runs requests in the background, so that the window never waits. Only the latest request matters.
class Runner {
 public:
  /// A protocol::Outcome, made ready to be shown.
  struct Result {
    protocol::Request request;
    std::shared_ptr<const Recording> recording;  ///< Null if there is a `failure`.
    std::unique_ptr<replay::Replay> replay;      ///< Null after a failure, or if a program launched nothing.
    std::optional<protocol::Failure> failure;
    lesson::LaunchPlan plan;
    std::vector<std::string> headerPaths;
  };

  /// `wake` is called from another thread when a result is ready.
  Runner(std::unique_ptr<protocol::Backend> backend, std::function<void()> wake, LiveRun& live);

  /// `launch` is the one to replay. A whole program needs a `console`, and so does a run that `wantsPreview`.
  void submit(protocol::Request request, uint32_t launch, std::shared_ptr<Console> console, bool wantsPreview) {
    queue_.replaceJobs({{std::move(request), launch, std::move(console), wantsPreview}});
  }

  /// Gives up the run that is under way. It ends with a failure that says so.
  void cancel() { cancelsBefore_ = std::chrono::steady_clock::now(); }

  /// Takes the result of a run that has finished, if any. While a slider is dragged, it may be that of an earlier
  /// request.
  std::optional<Result> take() { return queue_.takeResult(); }
  /// Takes the beginning of a slow run that is still under way, if that has come.
  std::optional<Result> takePreview();
  /// Whether a later request waits for the run that is under way.
  [[nodiscard]] bool isOvertaken() const { return queue_.hasWaitingJobs(); }
  /// Whether there is still a request whose result has not been taken.
  [[nodiscard]] bool busy() const { return queue_.busy(); }

 private:
  struct Job {
    protocol::Request request;
    uint32_t launch = 0;
    std::shared_ptr<Console> console;
    bool wantsPreview = false;
    std::chrono::steady_clock::time_point submitted = std::chrono::steady_clock::now();
    std::optional<std::chrono::steady_clock::time_point> started;
  };

  std::optional<Result> run(Job& job, protocol::Backend& backend, const std::stop_token& stop);
  static Result resultOf(const Job& job, protocol::Outcome outcome);
  void setPreview(std::optional<Result> preview);

  LiveRun& live_;
  std::function<void()> wake_;
  std::mutex previewMutex_;
  std::optional<Result> preview_;
  std::atomic<std::chrono::steady_clock::time_point> cancelsBefore_;
  JobQueue<Job, Result> queue_;
};

}  // namespace warpwalk::ui
