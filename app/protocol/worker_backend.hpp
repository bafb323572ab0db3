#pragma once

#include <memory>

#include "protocol/backend.hpp"
#include "protocol/worker_protocol.hpp"

namespace reproc {
class process;  // NOLINT(readability-identifier-naming)
}

namespace warpwalk::protocol {

/// The Backend that runs requests in a `warpwalk worker` process. The worker starts with the first job and stays warm.
/// Giving up kills it, and a crash or a hang there costs one run.
class WorkerBackend final : public Backend {
 public:
  WorkerBackend();
  ~WorkerBackend() override;

  std::optional<Outcome> run(const Request& request, const GiveUp& giveUp, Console* console) override;
  bool isWholeProgram(const Request& request) override;
  void prepare(const Request& request, const GiveUp& giveUp) override;
  std::optional<Sweep> advance(const Sweep& sweep, const GiveUp& giveUp) override;
  std::optional<KernelOnCard> kernelOnCard(const Request& request, const std::string& symbol,
                                           const GiveUp& giveUp) override;

 private:
  struct Message {
    MessageHeader header;
    std::string bytes;
  };

  /// Starts a new worker, in place of any earlier one.
  void start();
  /// Ends the worker and all that it has started.
  void stop();

  /// Sends a job, and passes each reply to `onReply` until one ends the job. Returns that last one, or nothing if it
  /// gave up. If the worker dies, the last reply is a Failure that says so.
  std::optional<Message> exchange(MessageKind kind, std::string_view job, const GiveUp& giveUp,
                                  const std::function<void(const Message&)>& onReply);
  /// Does a job whose only reply is an Answer, and returns the answer's bytes. Throws an Error for a Failure.
  std::optional<std::string> ask(MessageKind kind, std::string_view job, const GiveUp& giveUp);

  void send(MessageKind kind, std::string_view bytes);

  enum class Read : uint8_t { Done, GaveUp, WorkerDied };
  /// Waits for this many bytes from the worker.
  Read read(void* into, size_t bytes, const GiveUp& giveUp);

  std::unique_ptr<reproc::process> worker_;
};

/// The MakeBackend that gives each backend a worker process of its own.
inline std::unique_ptr<Backend> makeWorkerBackend() { return std::make_unique<WorkerBackend>(); }

}  // namespace warpwalk::protocol
