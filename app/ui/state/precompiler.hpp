#pragma once

#include <deque>

#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// Compiles ahead for the values next to each slider's. Where a slider's value is a template argument, every new one
/// needs a compile, and on a GPU the driver's build too, which is too slow for a picture that follows the pointer.
class Precompiler {
 public:
  Precompiler() : thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  /// Call once a frame.
  void follow(const Session& session);
  [[nodiscard]] bool busy() const;

 private:
  void serve(const std::stop_token& stop);

  uint64_t followed_ = 0;  ///< The number of the latest recording.
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<protocol::Request> waiting_;
  bool working_ = false;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
