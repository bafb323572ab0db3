#pragma once

#include "protocol/backend.hpp"

namespace warpwalk::experiments {

/// How an experiment gets each of its runs. It returns nothing if it gave up, and throws an Error if the request cannot
/// run.
using RunRequest = std::function<std::optional<Recording>(const protocol::Request&)>;

/// Runs a request on a backend. Like a RunRequest, it returns nothing if it gave up, and throws an Error for a failure.
inline std::optional<Recording> recordingFrom(protocol::Backend& backend, const protocol::Request& request,
                                              const protocol::GiveUp& giveUp = protocol::neverGiveUp,
                                              Console* console = nullptr) {
  std::optional<protocol::Outcome> outcome = backend.run(request, giveUp, console);
  if (!outcome) return std::nullopt;
  return outcome->takeRecording();
}

}  // namespace warpwalk::experiments
