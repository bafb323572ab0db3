#pragma once

#include <functional>
#include <memory>

#include "protocol/messages.hpp"
#include "protocol/worker_protocol.hpp"
#include "trace/recording.hpp"

namespace reproc {
class process;  // NOLINT(readability-identifier-naming)
}

namespace warpwalk::protocol {

/// Runs requests in a `warpwalk worker` process that stays warm. A crash or a hang there costs one run.
class WorkerClient {
 public:
  WorkerClient();
  ~WorkerClient();

  /// Asks `giveUp` now and then while it waits; if that says yes, kills the worker and returns nothing. Throws an Error
  /// if the request could not run or the worker died. A whole program runs only with a console, which is used from the
  /// calling thread.
  std::optional<Recording> run(const Request& request, const std::function<bool()>& giveUp, Console* console = nullptr);
  /// These work like `run`. They do Engine::prepare, the sweep's next piece of work, and Engine::kernelOnCard.
  void prepare(const Request& request, const std::function<bool()>& giveUp);
  std::optional<Sweep> advance(const Sweep& sweep, const std::function<bool()>& giveUp);
  std::optional<KernelOnCard> ask(const CardQuestion& question, const std::function<bool()>& giveUp);
  /// Asks the worker only where the preprocessor decides. If that fails it is true, and the run will say why.
  bool isWholeProgram(const Request& request);
  /// Engine::takeHeaderPaths after the latest run, also if that failed.
  [[nodiscard]] const std::vector<std::string>& headerPaths() const { return headerPaths_; }
  /// Engine::launchFile after the latest run; empty for a recording.
  [[nodiscard]] const std::string& launchFileText() const { return launchFileText_; }

 private:
  void start();
  /// Ends the worker and all that it has started.
  void stop();
  /// Returns the reply, less a launch file.
  std::optional<std::string> exchange(MessageHeader::Kind kind, std::string_view job,
                                      const std::function<bool()>& giveUp, Console* console);
  void send(MessageHeader::Kind kind, std::string_view bytes);
  bool read(void* into, size_t bytes, const std::function<bool()>& goOn);

  std::unique_ptr<reproc::process> worker_;
  std::string launchFileText_;
  std::vector<std::string> headerPaths_;
};

}  // namespace warpwalk::protocol
