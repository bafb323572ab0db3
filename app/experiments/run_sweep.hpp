#pragma once

#include "protocol/backend.hpp"

namespace warpwalk::experiments {

/// Has the backend do a sweep, one piece of work at a time, so that a launch that kills a worker costs only its own
/// point. Calls `show` after each piece, and returns what it has so far if it gives up. Throws an Error if nothing can
/// run.
protocol::Sweep runSweep(protocol::Sweep sweep, protocol::Backend& backend,
                         const protocol::GiveUp& giveUp = protocol::neverGiveUp,
                         const std::function<void(const protocol::Sweep&)>& show = nullptr);

}  // namespace warpwalk::experiments
