#pragma once

#include "protocol/backend.hpp"
#include "protocol/worker_protocol.hpp"

// A worker's end of a MessageBackend.
namespace warpwalk::protocol {

using SendReply = std::function<void(const Message&)>;

/// Has `backend` do a job. Returns the reply that ends it, and sends the others as they arise. `console` is used only
/// by a whole program.
Message answerJob(const Message& job, Backend& backend, Console& console, const SendReply& send);

/// Returns the reply that ends a run with this outcome, after it has sent those that come before.
Message sendOutcome(const Outcome& outcome, const SendReply& send);

/// Makes a console send the program's output and progress as replies. `send` must outlive the run.
void replyFrom(Console& console, const SendReply& send);
/// Gives a console the input or the wish to cancel that a message has. Returns false for any other message.
bool passToConsole(const Message& message, Console& console);

}  // namespace warpwalk::protocol
