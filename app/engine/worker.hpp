#pragma once

namespace warpwalk::engine {

/// Answers requests on standard input until it closes, and then ends the process at once.
void serveRequests();

}  // namespace warpwalk::engine
