#pragma once

#include "protocol/backend.hpp"
#include "protocol/worker_protocol.hpp"

namespace warpwalk::protocol {

/// A Backend that sends each job to a worker as a message. A subclass carries the messages.
class MessageBackend : public Backend {
 public:
  std::optional<Outcome> run(const Request& request, const GiveUp& giveUp, Console* console) override;
  bool isWholeProgram(const Request& request) override;
  void prepare(const Request& request, const GiveUp& giveUp) override;
  std::optional<Sweep> advance(const Sweep& sweep, const GiveUp& giveUp) override;
  std::optional<KernelOnCard> kernelOnCard(const Request& request, const std::string& symbol,
                                           const GiveUp& giveUp) override;

  /// Has a job done, and returns the replies, of which the last ends the job. Returns none if it gave up. A `console`
  /// takes the replies that are for it as they come, and its input goes to the worker.
  virtual std::vector<Message> exchange(const Message& job, const GiveUp& giveUp, Console* console) = 0;

 private:
  /// Does a job whose only reply is an Answer, and returns the answer's bytes. Throws an Error for a Failure.
  std::optional<std::string> ask(const Message& job, const GiveUp& giveUp);
};

/// Carries messages between a running program's worker and its Console, which may be null.
class ConsoleLink {
 public:
  /// Returns the input and the wish to cancel that the worker has not been sent yet.
  std::vector<Message> takeForWorker(Console* console);
  /// Gives the console a reply that is for it. Returns false for any other reply.
  static bool deliver(const Message& reply, Console* console);

 private:
  bool sentEndOfInput_ = false;
  bool sentCancel_ = false;
};

/// The reply that stands for one that a worker did not live to give.
Message deathOfWorker(const std::string& why);

}  // namespace warpwalk::protocol
