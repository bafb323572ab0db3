#pragma once

#include "protocol/request.hpp"

// The JSON form of what a WorkerBackend and its worker send each other. A recording stores its sweep in this form too.

namespace warpwalk::protocol {

/// The arguments of Backend::kernelOnCard.
struct CardQuestion {
  Request request;
  std::string symbol;
};

/// Writes a message as JSON. The end of messages.cpp lists the types that a Message can have.
template <class Message>
std::string encodeMessage(const Message& message);

/// Reads a message. Throws an Error for text that encodeMessage did not write.
template <class Message>
Message decodeMessage(std::string_view text);

}  // namespace warpwalk::protocol
