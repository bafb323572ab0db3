#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "protocol/backend.hpp"

namespace warpwalk::ui {

/// A thread with a Backend of its own, which works through a list of jobs and keeps the latest result.
template <class Job, class Result>
class JobThread {
 public:
  /// Does one job, and returns nothing if it has no result to show. The token says when the JobThread is being
  /// destroyed.
  using Work = std::function<std::optional<Result>(const Job&, protocol::Backend&, const std::stop_token&)>;

  /// `work` and `onJobDone` are called on the new thread.
  JobThread(std::unique_ptr<protocol::Backend> backend, Work work, std::function<void()> onJobDone)
      : backend_(std::move(backend)),
        work_(std::move(work)),
        onJobDone_(std::move(onJobDone)),
        thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  /// Replaces the jobs that have not begun.
  void replaceJobs(std::deque<Job> jobs) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(jobs);
    changed_.notify_one();
  }

  [[nodiscard]] bool hasWaitingJobs() const {
    const std::scoped_lock lock(mutex_);
    return !waiting_.empty();
  }

  /// Whether a job is waiting or running, or has left a result that has not been taken.
  [[nodiscard]] bool busy() const {
    const std::scoped_lock lock(mutex_);
    return working_ || !waiting_.empty() || result_;
  }

  std::optional<Result> takeResult() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(result_, std::nullopt);
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) && !stop.stop_requested()) {
      const Job job = std::move(waiting_.front());
      waiting_.pop_front();
      working_ = true;

      lock.unlock();
      std::optional<Result> result = work_(job, *backend_, stop);
      lock.lock();

      working_ = false;
      if (result) result_ = std::move(result);
      onJobDone_();
    }
  }

  std::unique_ptr<protocol::Backend> backend_;
  Work work_;
  std::function<void()> onJobDone_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> waiting_;
  std::optional<Result> result_;
  bool working_ = false;

  std::jthread thread_;  ///< Declared last, so that it has ended before the other members are destroyed.
};

}  // namespace warpwalk::ui
