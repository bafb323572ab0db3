#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "base/task.hpp"
#include "protocol/backend.hpp"

namespace warpwalk::ui {

/// Works through a list of jobs in a Task, with a Backend of its own, and keeps the latest result.
template <class Job, class Result>
class JobQueue {
 public:
  /// Does one job, and returns nothing if it has no result to show. The token says when the JobQueue is being
  /// destroyed.
  using Work = std::function<std::optional<Result>(Job&, protocol::Backend&, const std::stop_token&)>;

  /// `work` and `onJobDone` are called by the task.
  JobQueue(std::unique_ptr<protocol::Backend> backend, Work work, std::function<void()> onJobDone)
      : backend_(std::move(backend)), work_(std::move(work)), onJobDone_(std::move(onJobDone)) {}

  /// Replaces the jobs that have not begun.
  void replaceJobs(std::deque<Job> jobs) {
    std::unique_lock lock(mutex_);
    waiting_ = std::move(jobs);
    if (std::exchange(serving_, true)) return;
    lock.unlock();
    task_ = Task([this](const std::stop_token& stop) { return doNextJob(stop); });
  }

  [[nodiscard]] bool hasWaitingJobs() const {
    const std::scoped_lock lock(mutex_);
    return !waiting_.empty();
  }

  /// Whether a job is waiting or running, or has left a result that has not been taken.
  [[nodiscard]] bool busy() const {
    const std::scoped_lock lock(mutex_);
    return current_ || !waiting_.empty() || result_;
  }

  std::optional<Result> takeResult() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(result_, std::nullopt);
  }

 private:
  /// Returns false if there is no job left.
  bool doNextJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    serving_ = current_ || !waiting_.empty();
    if (!serving_) return false;
    if (!current_) {
      current_ = std::move(waiting_.front());
      waiting_.pop_front();
    }

    lock.unlock();
    std::optional<Result> result = work_(*current_, *backend_, stop);
    lock.lock();

    current_.reset();
    if (result) result_ = std::move(result);
    onJobDone_();
    return true;
  }

  std::unique_ptr<protocol::Backend> backend_;
  Work work_;
  std::function<void()> onJobDone_;

  mutable std::mutex mutex_;
  std::deque<Job> waiting_;
  std::optional<Result> result_;
  std::optional<Job> current_;
  bool serving_ = false;  ///< Whether the task will look for a job again.

  Task task_;  ///< Declared last, so that it has ended before the other members are destroyed.
};

}  // namespace warpwalk::ui
