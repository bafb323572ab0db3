#pragma once

#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "base/error.hpp"

namespace warpwalk::ui {

/// Computes one result at a time on another thread, and caches it under a key. Asking for another key cancels the work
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
  void collect() {
    if (!future_.valid() || future_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    try {
      result_ = future_.get();
    } catch (const std::exception& error) {
      error_ = messageOf(error);
    }
  }

  /// Stops work that has not finished. A result is kept.
  void abandon() {
    collect();
    if (!busy()) return;
    thread_ = {};
    future_ = {};
    key_.reset();
  }

  /// Whether the result, or the work that is under way, is for this key.
  [[nodiscard]] bool isAbout(const Key& key) const { return key_ == key; }
  [[nodiscard]] bool busy() const { return future_.valid(); }
  /// The message of what the latest work threw. It is empty if the work did not throw.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  void start(const Key& key, const std::function<Result(const std::stop_token&)>& work) {
    // Replacing the thread asks it to stop, and waits for it.
    thread_ = {};
    key_ = key;
    result_.reset();
    error_.clear();

    std::packaged_task<Result(const std::stop_token&)> task(work);
    future_ = task.get_future();
    thread_ = std::jthread([task = std::move(task)](const std::stop_token& stop) mutable { task(stop); });
    // Most results come at once. A short wait for them keeps a placeholder from flashing up for one frame.
    future_.wait_for(std::chrono::milliseconds(10));
  }

  std::optional<Key> key_;
  std::optional<Result> result_;
  std::string error_;
  std::future<Result> future_;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
