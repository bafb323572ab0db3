#pragma once

#include <variant>

#include "ui/state/running/job_queue.hpp"
#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// Compiles ahead for the values next to each slider's. Where a slider's value is a template argument, every new value
/// needs a compile, and on a GPU the driver's build too, which is too slow for a picture that follows the pointer.
class Precompiler {
 public:
  explicit Precompiler(std::unique_ptr<protocol::Backend> backend);

  /// Call once a frame. Starts on the neighbouring values whenever the session has a new recording.
  void follow(const Session& session);
  [[nodiscard]] bool busy() const { return queue_.busy(); }

 private:
  uint64_t followedRecording_ = 0;  ///< The value of Walk::recordings for which the jobs were made.
  JobQueue<protocol::Request, std::monostate> queue_;
};

}  // namespace warpwalk::ui
