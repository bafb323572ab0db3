#pragma once

#include <mutex>

#include "protocol/answer_job.hpp"
#include "protocol/worker_backend.hpp"

namespace warpwalk::web {

/// Passes pages' jobs to worker processes, and their replies back. Any thread may use it.
class JobRelay {
 public:
  /// Returns when the job has ended, or has been given up. A whole program gets its input from `console`.
  void relay(const protocol::Message& job, Console& console, const protocol::GiveUp& giveUp,
             const protocol::SendReply& send);

 private:
  using Workers = std::vector<std::unique_ptr<protocol::WorkerBackend>>;

  Workers& idleFor(protocol::MessageKind kind);
  std::unique_ptr<protocol::WorkerBackend> takeWorker(protocol::MessageKind kind);

  std::mutex mutex_;
  Workers idle_;
  Workers idleInBackground_;
};

}  // namespace warpwalk::web
