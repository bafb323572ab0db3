#pragma once

#include "protocol/request.hpp"

// The JSON form of what a WorkerBackend and its worker send each other. A recording stores its sweep in this form too.

namespace warpwalk::protocol {

/// The arguments of Backend::kernelOnCard.
struct CardQuestion {
  Request request;
  std::string symbol;
};

/// Writes a message as JSON. The end of messages.cpp lists the types that a Content can have.
template <class Content>
std::string encodeMessage(const Content& message);

/// Reads a message. Throws an Error for text that encodeMessage did not write.
template <class Content>
Content decodeMessage(std::string_view text);

}  // namespace warpwalk::protocol
