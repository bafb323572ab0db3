#pragma once

#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "base/error.hpp"

namespace warpwalk::ui {

/// Works out one thing at a time on another thread. Asking for something else stops the work before it.
template <class Key, class Result>
class Background {
 public:
  /// Null until it is ready, and if the work threw.
  const Result* get(const Key& key, const std::function<Result(const std::stop_token&)>& work) {
    if (key_ != key) {
      thread_ = {};
      key_ = key;
      result_.reset();
      error_.clear();
      std::packaged_task<Result(const std::stop_token&)> task(work);
      future_ = task.get_future();
      thread_ = std::jthread([task = std::move(task)](const std::stop_token& stop) mutable { task(stop); });
      // Most answers come at once, and then nothing should flicker.
      future_.wait_for(std::chrono::milliseconds(10));
    }
    collect();
    return result_ ? &*result_ : nullptr;
  }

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

  [[nodiscard]] bool isAbout(const Key& key) const { return key_ == key; }
  [[nodiscard]] bool busy() const { return future_.valid(); }
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  std::optional<Key> key_;
  std::optional<Result> result_;
  std::string error_;
  std::future<Result> future_;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
