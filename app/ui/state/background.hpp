#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/task.hpp"

namespace warpwalk::ui {

/// Computes one result at a time in a Task, and caches it under a key. Asking for another key cancels the work
/// that is under way.
template <class Key, class Result>
class Background {
 public:
  /// Starts `work` unless `key` is the latest key. Returns the result, or null while it is not ready or if the work
  /// threw.
  const Result* get(const Key& key, const std::function<Result(const std::stop_token&)>& work) {
    if (key_ != key) start(key, work);
    collect();
    return result_ ? &*result_ : nullptr;
  }

  /// Takes the result or the error if the work has finished. It never waits.
  void collect() { collectWithin(std::chrono::milliseconds(0)); }

  /// Stops work that has not finished. A result is kept.
  void abandon() {
    collect();
    if (!busy()) return;
    task_ = {};
    promise_.reset();
    key_.reset();
  }

  /// Takes the result while it is wanted, as when its view is shown, and stops the work otherwise.
  void collectIf(bool isWanted) { isWanted ? collect() : abandon(); }

  /// Whether the result, or the work that is under way, is for this key.
  [[nodiscard]] bool isAbout(const Key& key) const { return key_ == key; }
  [[nodiscard]] bool busy() const { return promise_ != nullptr; }
  /// The message of what the latest work threw. It is empty if the work did not throw.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  /// Where the work leaves what came of it.
  struct Promise {
    std::optional<Result> result;
    std::string error;
    bool kept = false;  ///< The work has finished, and no longer touches the two above.
    std::mutex mutex;
    std::condition_variable changed;
  };

  void collectWithin(std::chrono::milliseconds time) {
    if (promise_ == nullptr) return;
    std::unique_lock lock(promise_->mutex);
    // In a browser the work shares this thread, so waiting cannot help.
    if constexpr (!kInBrowser) promise_->changed.wait_for(lock, time, [this] { return promise_->kept; });
    if (!promise_->kept) return;
    lock.unlock();

    result_ = std::move(promise_->result);
    error_ = std::move(promise_->error);
    promise_.reset();
  }

  void start(const Key& key, const std::function<Result(const std::stop_token&)>& work) {
    task_ = {};
    key_ = key;
    result_.reset();
    error_.clear();

    promise_ = std::make_shared<Promise>();
    task_ = Task([work, promise = promise_](const std::stop_token& stop) {
      try {
        promise->result = work(stop);
      } catch (const std::exception& error) {
        promise->error = messageOf(error);
      }
      const std::scoped_lock lock(promise->mutex);
      promise->kept = true;
      promise->changed.notify_one();
      return false;
    });
    // Most results come at once. A short wait for them keeps a placeholder from flashing up for one frame.
    collectWithin(std::chrono::milliseconds(10));
  }

  std::optional<Key> key_;
  std::optional<Result> result_;
  std::string error_;
  std::shared_ptr<Promise> promise_;  ///< Null unless work is under way.
  Task task_;
};

}  // namespace warpwalk::ui
