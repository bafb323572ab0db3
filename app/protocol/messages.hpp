#pragma once

#include "protocol/sweep.hpp"

// What the window and its worker say to each other, besides requests and recordings.
namespace warpwalk::protocol {

/// Asks how one of a request's kernels is built for the request's card. Nothing runs.
struct CardQuestion {
  Request request;
  std::string symbol;
};

/// Both are for CardQuestion, KernelOnCard and Sweep. The second throws an Error for text that the first did not write.
template <class Message>
std::string encodeMessage(const Message& message);
template <class Message>
Message decodeMessage(std::string_view text);

}  // namespace warpwalk::protocol
