#pragma once

#include <memory>

#include "protocol/message_backend.hpp"

namespace reproc {
class process;  // NOLINT(readability-identifier-naming)
}

namespace warpwalk::protocol {

/// The Backend that runs requests in a `warpwalk worker` process. The worker starts with the first job and stays warm.
/// Giving up kills it, and a crash or a hang there costs one run.
class WorkerBackend final : public MessageBackend {
 public:
  WorkerBackend();
  ~WorkerBackend() override;

  std::vector<Message> exchange(const Message& job, const GiveUp& giveUp, Console* console) override;

 private:
  /// Starts a new worker, in place of any earlier one.
  void start();
  /// Ends the worker and all that it has started.
  void stop();

  std::unique_ptr<reproc::process> worker_;
};

/// The MakeBackend that gives each backend a worker process of its own.
inline std::unique_ptr<Backend> makeWorkerBackend() { return std::make_unique<WorkerBackend>(); }

}  // namespace warpwalk::protocol
