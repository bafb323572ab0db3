#pragma once

#include "protocol/backend.hpp"

namespace warpwalk::protocol {

/// The worker process's end of a WorkerBackend: reads jobs from standard input, and has `backend` do them. When
/// standard input closes, the process ends at once. The function returns if `mustRestart` says so after a job.
void serveRequests(Backend& backend, const std::function<bool()>& mustRestart);

}  // namespace warpwalk::protocol
